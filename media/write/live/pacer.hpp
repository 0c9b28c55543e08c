// Holds pictures back until they are due, for an output that is watched as it is written.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <thread>
#include <utility>

#include "core/interrupt.hpp"
#include "core/log.hpp"
#include "media/read/reader.hpp"

namespace midview {

class Pacer {
public:
    /// A pipe may bring a recording as fast as it is read, or pictures as they are filmed. In the second case those
    /// that have piled up during the start must not delay all the others, so a pipe's clock starts early and never
    /// slips.
    Pacer(std::string name, bool from_pipe) : name_(std::move(name)), from_pipe_(from_pipe) {}

    /// Starts the clock at a picture that has just been sent.
    void start(double time) { origin_ = (from_pipe_ ? created_ - kPipeLead : Clock::now()) - Seconds(time); }

    /// Waits until the picture of that time is due, once the clock has started. Throws Interrupted after a signal.
    void wait_for(double time) {
        if (!origin_) return;
        const TimePoint due = *origin_ + Seconds(time);
        if (!from_pipe_ && Clock::now() - due > kLongestCatchUp) {
            if (!std::exchange(has_warned_, true)) {
                warn("{} has fallen behind the source's pace; a faster --preset or a lower --quality may keep it",
                     name_);
            }
            return start(time);
        }
        while (Clock::now() < due) {
            if (interrupted()) throw Interrupted();
            std::this_thread::sleep_until(std::min<TimePoint>(due, Clock::now() + kCancelLatency));
        }
    }

private:
    using Clock = std::chrono::steady_clock;
    using Seconds = std::chrono::duration<double>;
    using TimePoint = std::chrono::time_point<Clock, Seconds>;

    /// FFmpeg reads up to a second of a pipe before it gives the first picture.
    static constexpr Seconds kPipeLead{1.25};
    static constexpr Seconds kLongestCatchUp{1};

    std::string name_;
    bool from_pipe_;
    TimePoint created_ = Clock::now();
    std::optional<TimePoint> origin_;
    bool has_warned_ = false;
};

}  // namespace midview
