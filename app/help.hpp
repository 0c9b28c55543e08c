// The words that describe commands and options, for --help, the manual page and the page of settings alike.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "app/command.hpp"

namespace midview {

/// What INPUT and RIGHT stand for in a usage line.
extern const std::string_view kAboutInputs;

/// One for each form of the call, such as "midview render INPUT [RIGHT] -o OUT [OPTIONS]".
std::vector<std::string> usage_lines(const CommandInfo& command);

struct OptionGroup {
    std::string name;
    std::vector<const Parameter*> options;
};

/// In the order of declaration, except that the group with -o comes first.
std::vector<OptionGroup> groups_of(const Parameters& parameters);

/// With its value, such as "-o, --output FILE". A switch that starts on is "--[no-]loop".
std::string flag_form(const Parameter& option);
/// Such as "0.1 to 60 s"; empty unless it is a number.
std::string limits_text(const Parameter& option);
/// The current value, or nothing if that only means "not given".
std::string default_text(const Parameter& option);
/// Its help, limits and default.
std::string describe(const Parameter& option);

/// The texts of `midview --help` and `midview COMMAND --help`, wrapped to `width` columns.
std::string overview_help(std::size_t width);
std::string command_help(const CommandInfo& command, std::size_t width);

}  // namespace midview
