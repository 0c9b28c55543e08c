// From the words of a call to a command that has run.
#pragma once

#include "app/command.hpp"

namespace midview {

/// Takes the words after the program's name. Reports any failure on stderr and returns the exit code.
int run_command_line(Arguments words);

}  // namespace midview
