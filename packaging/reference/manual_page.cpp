#include <fmt/format.h>

#include <algorithm>

#include "app/help.hpp"
#include "packaging/reference/escape.hpp"
#include "packaging/reference/reference.hpp"
#include "pipeline/settings.hpp"

namespace midview {
namespace {

constexpr std::string_view kPage = R"(.TH MIDVIEW 1 "" "Midview {version}" "User Commands"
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

/// `\&` keeps a leading dot or quote from being read as a request.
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

/// Groups of settings are only named here, since several commands share them.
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
    Settings defaults;
    Parameters settings;
    defaults.declare(settings);
    std::string commands, groups;
    for (const CommandInfo& command : all_commands()) commands += command_section(command, settings);
    for (const OptionGroup& group : groups_of(settings)) {
        groups += fmt::format(".SS {}\n{}", group.name, option_entries(group));
    }
    return fmt::format(kPage, fmt::arg("version", MIDVIEW_VERSION), fmt::arg("default_command", kDefaultCommand),
                       fmt::arg("about_inputs", roff(kAboutInputs)), fmt::arg("commands", commands),
                       fmt::arg("settings", groups));
}

}  // namespace midview
