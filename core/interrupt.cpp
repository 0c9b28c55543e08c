#include "core/interrupt.hpp"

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
    std::signal(number, SIG_DFL);
    std::raise(number);
}

}  // namespace

void catch_interrupts() {
    std::signal(SIGINT, on_signal);
    std::signal(SIGTERM, on_signal);
}

bool interrupted() {
    return first_signal_time.load() != Clock::time_point{};
}

}  // namespace midview
