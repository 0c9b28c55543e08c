// The times of the latest frames, for the window.
#pragma once

#include <mutex>

#include "core/trace/collector.hpp"
#include "core/trace/frame_table.hpp"

namespace midview {

/// The counters that the window adds to each frame.
inline constexpr const char* kLatencyCounter = "latency ms";
inline constexpr const char* kDroppedCounter = "dropped frames";

/// Keeps tracing on while it lives.
class LiveTiming final : private TraceSink {
public:
    static constexpr std::size_t kFrames = 240;

    /// Calls `read` with the frames, oldest first. The latest may lack their GPU times yet.
    template <class Read>
    void with_frames(Read read) const {
        const std::lock_guard lock(mutex_);
        read(table_.frames());
    }

    /// Rises whenever the frames change.
    std::uint64_t revision() const {
        const std::lock_guard lock(mutex_);
        return revision_;
    }

private:
    void record(std::span<const TraceEvent> events) override {
        const std::lock_guard lock(mutex_);
        for (const TraceEvent& event : events) table_.add(event);
        ++revision_;
    }

    mutable std::mutex mutex_;
    FrameTable table_{kFrames};
    std::uint64_t revision_ = 0;
    TraceSubscription subscription_{*this};
};

}  // namespace midview
