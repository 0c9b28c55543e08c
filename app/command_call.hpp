// Sorts the words of a call into a command's arguments and options.
#pragma once

#include <map>
#include <string>

#include "app/command.hpp"

namespace midview {

struct CommandCall {
    Arguments arguments;
    /// By option's name, as Parameter::assign takes them. An option typed twice has its last value; a list has all.
    std::map<std::string, std::string> values;
    bool wants_help = false;
};

/// `words` follow the command's name. Throws a UsageError for an unknown option, a missing value, or too few or too
/// many arguments.
CommandCall parse_call(const CommandInfo& command, const Parameters& options, Arguments words);

}  // namespace midview
