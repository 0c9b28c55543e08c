// Decides how long a live output waits for a receiver that takes nothing.
#pragma once

#include <atomic>
#include <chrono>

#include "core/interrupt.hpp"

namespace midview {

/// A wait may last indefinitely until the output is cancelled or a signal arrives. From then on the output has a moment
/// to send what it holds. Safe from any thread.
class Patience {
public:
    using Clock = std::chrono::steady_clock;

    void cancel() {
        Clock::time_point never = Clock::time_point::max();
        deadline_.compare_exchange_strong(never, Clock::now() + std::chrono::milliseconds(500));
    }

    bool is_over() {
        if (interrupted()) cancel();
        return Clock::now() > deadline_.load();
    }

private:
    std::atomic<Clock::time_point> deadline_ = Clock::time_point::max();
};

}  // namespace midview
