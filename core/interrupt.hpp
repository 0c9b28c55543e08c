// Ctrl-C, other signals to end, and a hang-up as a request to stop, so that a command can close its files first.
#pragma once

namespace midview {

/// Makes SIGINT, SIGTERM, SIGQUIT and SIGHUP only set a flag, which the caller must poll with interrupted(). If the
/// program is still running a second later, another of the first three ends it at once. SIGQUIT and SIGHUP stay ignored
/// if they were, as under `nohup`.
///
/// The program also outlives its standard streams from then on: what it writes to a closed one is dropped.
void catch_interrupts();

/// Returns whether a signal has asked the program to stop. Safe from any thread.
bool interrupted();

}  // namespace midview
