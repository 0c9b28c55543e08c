#include "core/interrupt.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <csignal>

namespace midview {
namespace {

using Clock = std::chrono::steady_clock;

// `timeout` and shells signal both the process and its group, so two signals at once are still one request.
constexpr std::chrono::seconds kGrace{1};

std::atomic<Clock::time_point> first_signal_time{};
static_assert(decltype(first_signal_time)::is_always_lock_free);

void on_signal(int number) {
    const Clock::time_point now = Clock::now();
    Clock::time_point first{};
    if (first_signal_time.compare_exchange_strong(first, now) || now - first < kGrace) return;
    if (number == SIGHUP) return;  // The terminal and the shell each send one, and nobody is waiting for the end.
    std::signal(number, SIG_DFL);
    std::raise(number);
}

/// Opens /dev/null in place of each standard stream that is closed. An output file would otherwise get its descriptor,
/// and messages would be written into that file.
void occupy_standard_descriptors() {
    for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
        if (fcntl(descriptor, F_GETFD) < 0 && open("/dev/null", O_RDONLY) < 0) return;
    }
}

}  // namespace

void catch_interrupts() {
    std::signal(SIGINT, on_signal);
    std::signal(SIGTERM, on_signal);
    // `nohup` makes a program ignore SIGHUP, and a script makes its background jobs ignore SIGQUIT.
    for (const int number : {SIGHUP, SIGQUIT}) {
        if (std::signal(number, on_signal) == SIG_IGN) std::signal(number, SIG_IGN);
    }
    std::signal(SIGPIPE, SIG_IGN);
    occupy_standard_descriptors();
}

bool interrupted() {
    return first_signal_time.load() != Clock::time_point{};
}

}  // namespace midview
