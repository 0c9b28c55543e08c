// The texts that describe commands and options. --help, the manual page and the settings page all use them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "app/command.hpp"

namespace midview {

/// The sentence that explains INPUT and RIGHT in a usage line.
extern const std::string_view kAboutInputs;

/// Returns a line for each form of the call, such as "midview render INPUT [RIGHT] -o OUT [OPTIONS]".
std::vector<std::string> usage_lines(const CommandInfo& command);

struct OptionGroup {
    std::string name;
    std::vector<const Parameter*> options;
};

/// Returns the groups in the order of declaration, except that the group with -o comes first.
std::vector<OptionGroup> groups_of(const Parameters& parameters);

/// Returns the flag with its value's form, such as "-o, --output FILE". A switch that is on by default reads
/// "--[no-]loop".
std::string flag_form(const Parameter& option);
/// Returns a number's limits, such as "0.1 to 60 s", or an empty text for any other kind of option.
std::string limits_text(const Parameter& option);
/// Returns the current value, or an empty text if that value only means "not given".
std::string default_text(const Parameter& option);
/// Returns the option's help, followed by its limits and default.
std::string describe(const Parameter& option);

/// These return the texts of `midview --help` and `midview COMMAND --help`, wrapped to `width` columns.
std::string overview_help(std::size_t width);
std::string command_help(const CommandInfo& command, std::size_t width);

}  // namespace midview
