#include <fmt/format.h>

#include <algorithm>

#include "app/help.hpp"
#include "packaging/reference/escape.hpp"
#include "packaging/reference/reference.hpp"
#include "pipeline/settings.hpp"
#include "pipeline/settings_file.hpp"

namespace midview {
namespace {

constexpr std::string_view kIntroduction = R"(# Settings

<!-- Generated from the parameters' declarations by `cmake --build build --target midview_settings_page`. -->

A setting has one name everywhere:

| Where | Form |
|---|---|
| Flag of `play`, `render` and `disparity` | `--position 0.3`, `--sweep`, `--no-subpixel` |
| TOML file, read by `--config FILE` and saved by the [window](viewer.md) | `position = 0.3`, `range = "-16:111"`, `sweep = true` |
| [Library](library.md) | `engine.set("position", 0.3)` |

A file is applied first and flags after it. Within each, `preset` comes first, wherever it is written. A file may state
`format-version = {}`. Options that are not settings, such as `--output`, are listed by `midview COMMAND --help` and
`man midview`.

A flag that takes several values takes all up to the next flag. Typed before the inputs, it takes only those with the
extension of its first, so `--calibration rig.yml film.mkv` works. `--` ends the list anywhere.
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

/// Every setting on which the presets disagree. `settings` is left at the last preset.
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
    Settings values;
    Parameters settings;
    values.declare(settings);
    std::string text = fmt::format(kIntroduction, kSettingsFormatVersion);
    for (const OptionGroup& group : groups_of(settings)) text += group_table(group);
    return text + preset_table(settings);
}

}  // namespace midview
