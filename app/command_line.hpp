// Parses the command line and runs the command that it names.
#pragma once

#include <map>
#include <string>

#include "app/command.hpp"

namespace midview {

/// The words of a call, sorted into arguments and options.
struct CommandCall {
    Arguments arguments;
    /// Each typed option's value by name, in the form that Parameter::assign takes. An option that was typed twice
    /// keeps its last value, and a list keeps all of them.
    std::map<std::string, std::string> values;
    bool wants_help = false;
};

/// Parses the words that follow the command's name. Throws a UsageError for an unknown option, a missing value, or too
/// few or too many arguments.
CommandCall parse_call(const CommandInfo& command, const Parameters& options, Arguments words);

/// Runs the call that `words`, the words after the program's name, describe. Reports any failure on stderr and returns
/// the exit code.
int run_command_line(Arguments words);

}  // namespace midview
