// Ctrl-C and SIGTERM as a request to stop, so that a command can close its files first.
#pragma once

namespace midview {

/// From here on SIGINT and SIGTERM only set the flag, which the caller must poll. If the program has not stopped a
/// second later, another such signal ends it at once.
void catch_interrupts();

/// Safe from any thread.
bool interrupted();

}  // namespace midview
