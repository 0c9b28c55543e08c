// Generates the keywords of the Python package, with their types and their help.
#include <fmt/format.h>

#include <algorithm>

#include "packaging/reference/reference.hpp"
#include "pipeline/settings.hpp"

namespace midview {
namespace {

constexpr std::string_view kModule =
    R"(# Generated from the parameters' declarations by `cmake --build build --target midview_settings_page`.
"""The settings that can be given as keywords."""

from collections.abc import Sequence
from os import PathLike
from typing import Literal, TypedDict

Text = str | float | PathLike[str] | Sequence[float | str | PathLike[str]]
"""A value as it is typed on the command line, or its parts."""


class Settings(TypedDict, total=False):
    """Each keyword is a flag of the program, with underscores for its hyphens."""
{}

SEPARATORS = {{
{}}}
"""What joins the parts of a value, where that is not a comma."""
)";

std::string type_of(const Parameter& setting) {
    switch (setting.kind) {
        case Parameter::Kind::flag:
            return "bool";
        case Parameter::Kind::integer:
            return "int";
        case Parameter::Kind::real:
            return "float";
        case Parameter::Kind::choice: {
            std::string literals = fmt::format("\"{}\"", fmt::join(setting.choices, "\", \""));
            for (const std::string& choice : setting.choices) {
                if (choice.find_first_not_of("0123456789") == choice.npos) literals += ", " + choice;
            }
            return fmt::format("Literal[{}]", literals);
        }
        default:
            return "Text";
    }
}

std::string_view separator_of(const Parameter& setting) {
    if (setting.kind == Parameter::Kind::size) return "x";
    if (setting.kind == Parameter::Kind::list) return "\\n";
    return setting.unit.find(':') != std::string::npos ? ":" : "";
}

}  // namespace

std::string python_settings() {
    Settings values;
    Parameters settings, of_files;
    values.declare(settings);
    values.source.declare(of_files);
    std::string fields, separators;
    for (const Parameter& setting : settings.all()) {
        std::string keyword = setting.name;
        const bool concerns_frames = keyword == "layout" || keyword == "swap-eyes" || keyword == "input-projection";
        if (of_files.find(keyword) && !concerns_frames) continue;
        std::ranges::replace(keyword, '-', '_');
        fields +=
            fmt::format("\n    {}: {}\n    \"\"\"{}.\"\"\"", keyword, type_of(setting), escaped(setting.help, "\\\""));
        if (!separator_of(setting).empty())
            separators += fmt::format("    \"{}\": \"{}\",\n", keyword, separator_of(setting));
    }
    return fmt::format(kModule, fields + '\n', separators);
}

}  // namespace midview
