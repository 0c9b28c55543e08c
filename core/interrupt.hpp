// Ctrl-C and SIGTERM as a request to stop, so that a command can close its files first.
#pragma once

namespace midview {

/// Makes SIGINT and SIGTERM only set a flag, which the caller must poll with interrupted(). If the program is still
/// running a second later, another such signal ends it at once.
void catch_interrupts();

/// Returns whether a signal has asked the program to stop. Safe from any thread.
bool interrupted();

}  // namespace midview
