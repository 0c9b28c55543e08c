// Generates the reference pages: the manual page in roff, and docs/settings.md.
#include <fmt/format.h>

#include <algorithm>

#include "app/help.hpp"
#include "app/run_options.hpp"
#include "packaging/reference/reference.hpp"
#include "pipeline/settings.hpp"
#include "pipeline/settings_file.hpp"

namespace midview {
namespace {

constexpr std::string_view kManualPage = R"(.TH MIDVIEW 1 "" "Midview {version}" "User Commands"
.nh
.ad l
.SH NAME
midview \- in-between views from stereo photographs, film and cameras
.SH SYNOPSIS
.B midview
.I COMMAND
.RI [ ARGUMENTS "] [" OPTIONS ]
.br
.B midview
.RI [ INPUT " [" RIGHT "]] [" OPTIONS ]
.br
.B midview
.RI [ COMMAND ]
.B \-\-help
.br
.B midview \-\-version
.SH DESCRIPTION
Midview shows what a camera standing anywhere between the two eyes of a stereo picture would have seen:
one view, or dozens for a glasses-free 3D display.
It computes with CUDA where there is an NVIDIA card, and otherwise on the CPU.
Without a command it runs
.BR {default_command} .
.PP
{about_inputs}
.PP
Every switch can be turned off by its \fB\-\-no\-\fR form.
Data goes to standard output, and messages to standard error.
.SH COMMANDS
{commands}.SH SETTINGS
Each is also a key, without its dashes, in the TOML file that \fB\-\-config\fR reads.
The preset is applied first, and the defaults below are those of the default preset.
{settings}.SH EXIT STATUS
0 on success, 2 for a wrong call, and 1 for any other failure.
.SH EXAMPLES
.nf
midview film.mkv
midview render left.png right.png \-\-position 0.3 \-o view.png
midview render photo.mpo \-\-display anaglyph \-o photo.jpg
midview disparity left.png right.png \-o map.pfm
midview inspect film.mkv
.fi
.SH SEE ALSO
The full manual starts at
.IR share/doc/midview/README.md ,
under the prefix that Midview is installed in.
)";

/// Escapes text for roff. `\&` keeps a leading dot or quote from being read as a request.
std::string roff(std::string_view text) {
    return fmt::format("\\&{}", escaped(text, "-\\"));
}

std::string option_entries(const OptionGroup& group) {
    std::string text;
    for (const Parameter* option : group.options) {
        std::string form = roff(flag_form(*option));
        // A long list of choices may break after any of them.
        for (std::size_t bar = form.find('|'); bar != std::string::npos; bar = form.find('|', bar + 1)) {
            form.insert(bar + 1, "\\:");
        }
        text += fmt::format(".TP\n\\fB{}\\fR\n{}\n", form, roff(describe(*option)));
    }
    return text;
}

/// Returns a command's section. Groups of settings are listed only by name, because several commands share them.
std::string command_section(const CommandInfo& command, const Parameters& settings) {
    std::string text = fmt::format(".SS {}\n", command.name);
    for (const std::string& line : usage_lines(command)) text += fmt::format("\\fB{}\\fR\n.br\n", roff(line));
    text += fmt::format("{}.\n", roff(command.summary));

    const auto is_setting = [&](const Parameter* option) {
        const Parameter* setting = settings.find(option->name);
        return setting && setting->group == option->group && setting->help == option->help;
    };
    const DeclaredCommand declared(command);
    std::vector<std::string> shared;
    for (const OptionGroup& group : groups_of(declared.options)) {
        const auto whole_group = std::ranges::count(settings.all(), group.name, &Parameter::group);
        if (std::ssize(group.options) == whole_group && std::ranges::all_of(group.options, is_setting)) {
            shared.push_back(group.name);
        } else {
            text += option_entries(group);
        }
    }
    if (shared.empty()) return text;
    return text + fmt::format(".PP\nIt also takes these groups of \\fBSETTINGS\\fR: {}.\n", fmt::join(shared, ", "));
}

}  // namespace

std::string manual_page() {
    Settings defaults = RunOptions().settings;
    Parameters settings;
    defaults.declare(settings);
    std::string commands, groups;
    for (const CommandInfo& command : all_commands()) commands += command_section(command, settings);
    for (const OptionGroup& group : groups_of(settings)) {
        groups += fmt::format(".SS {}\n{}", group.name, option_entries(group));
    }
    return fmt::format(kManualPage, fmt::arg("version", MIDVIEW_VERSION), fmt::arg("default_command", kDefaultCommand),
                       fmt::arg("about_inputs", roff(kAboutInputs)), fmt::arg("commands", commands),
                       fmt::arg("settings", groups));
}

namespace {

constexpr std::string_view kSettingsIntroduction = R"(# Settings

<!-- Generated from the parameters' declarations by `cmake --build build --target midview_settings_page`. -->

A setting has one name everywhere:

| Where | Form |
|---|---|
| Flag of `play`, `render` and `disparity` | `--position 0.3`, `--sweep`, `--no-subpixel` |
| TOML file, read by `--config FILE` and saved by the [window](viewer.md) | `position = 0.3`, `range = "-16:111"`, `sweep = true` |
| [Library](library.md) | `engine.set("position", 0.3)` |

A file is applied first and flags after it. Within each, `preset` comes first, wherever it is written. A file should state
`format-version = {}`: without it, the file is one of release 1.0 and [keeps the rules](matching.md#presets). The defaults below
are the program's; the library starts at `balanced`. Options that are not settings, such as `--output`, are listed by `midview COMMAND --help` and
`man midview`.

Midview warns of a flag that has no effect in a run, such as `--p2` with another matcher, and names what the flag needs. It does
not warn of a file's keys, since a saved file holds them all.

A flag that takes several values takes every word up to the next flag, or up to `--`. If it stands before the inputs, its list also ends
where the extension changes, so `--calibration rig.yml film.mkv` works.
)";

std::string values_cell(const Parameter& setting) {
    if (setting.kind == Parameter::Kind::flag) return "switch";
    if (setting.kind == Parameter::Kind::choice) return fmt::format("`{}`", fmt::join(setting.choices, "`, `"));
    const std::string limits = limits_text(setting);
    return limits.empty() ? fmt::format("`{}`", escaped(setting.unit, "|")) : limits;
}

std::string group_table(const OptionGroup& group) {
    std::string text = fmt::format("\n## {}\n\n| Name | Values | Default | Meaning |\n|---|---|---|---|\n", group.name);
    for (const Parameter* setting : group.options) {
        const std::string initial = setting->kind == Parameter::Kind::flag ? setting->text() : default_text(*setting);
        text += fmt::format("| `{}` | {} | {} | {} |\n", setting->name, values_cell(*setting),
                            initial.empty() ? "" : fmt::format("`{}`", initial), escaped(setting->help, "|"));
    }
    return text;
}

/// Returns the table of the settings that differ between presets. It leaves `settings` at the last preset.
std::string preset_table(const Parameters& settings) {
    const Parameter& preset = *settings.find("preset");
    std::vector<std::vector<std::string>> rows(settings.all().size());
    for (const std::string& name : preset.choices) {
        preset.assign(name);
        for (std::size_t index = 0; index < rows.size(); ++index) rows[index].push_back(settings.all()[index].text());
    }
    std::string text = "\n## What the presets change\n\n";
    for (std::size_t index = 0; index < rows.size(); ++index) {
        const Parameter& setting = settings.all()[index];
        if (std::ranges::count(rows[index], rows[index].front()) == std::ssize(rows[index])) continue;
        text += fmt::format("| `{}` | {} |\n", setting.name, fmt::join(rows[index], " | "));
        if (&setting != &preset) continue;
        // The preset is declared first, so its own row is the heading.
        text += fmt::format("|---|{}\n", fmt::join(std::vector<std::string_view>(preset.choices.size(), "---|"), ""));
    }
    return text;
}

}  // namespace

std::string settings_page() {
    Settings values = RunOptions().settings;
    Parameters settings;
    values.declare(settings);
    std::string text = fmt::format(kSettingsIntroduction, kSettingsFormatVersion);
    for (const OptionGroup& group : groups_of(settings)) text += group_table(group);
    return text + preset_table(settings);
}

}  // namespace midview
