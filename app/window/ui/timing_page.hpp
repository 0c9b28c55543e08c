// Shows where the latest frames' time went.
#pragma once

#include <imgui.h>

#include <mutex>

#include "app/window/captures.hpp"
#include "app/window/player.hpp"
#include "core/trace/collector.hpp"
#include "core/trace/frame_table.hpp"

namespace midview::ui {

/// The names of the counters that the window adds to each frame of a trace.
inline constexpr const char* kLatencyCounter = "latency ms";
inline constexpr const char* kDroppedCounter = "dropped frames";

/// Collects the trace records of the last kFrames frames. Tracing is on while it lives. Safe from any thread.
class RecentFrames final : private TraceSink {
public:
    static constexpr std::size_t kFrames = 240;

    /// Calls `read` with the frames, oldest first, under a lock. The latest frames may not have their GPU times yet.
    template <class Read>
    void with_frames(Read read) const {
        const std::lock_guard lock(mutex_);
        read(table_.frames());
    }

    /// Returns a number that rises whenever the frames change.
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

/// The page of the side panel that plots and tabulates stage times.
class TimingPage {
public:
    TimingPage(const Player& player, Captures& captures) : player_(player), captures_(captures) {}

    void lay_out();
    /// Returns whether new frames have come and the refresh period has passed.
    bool outdated() const;
    /// Computes the figures again from the recent frames.
    void refresh();
    const Distribution& frame_time() const { return frame_time_; }

private:
    struct Stage {
        std::string_view track;
        std::string_view name;
        int depth = 0;
        Distribution time;
        ImU32 colour = 0;  ///< The stage's colour in the plot, or 0 if it is not plotted.
    };

    /// Returns whether the plot stacks this stage: a top-level one on the device that does the work.
    bool is_stacked(const Measure& measure) const;
    /// Returns the milliseconds that a frame may take at the source's rate.
    double budget() const;
    void plot() const;
    void totals() const;
    void stage_table() const;
    void trace_buttons();

    const Player& player_;
    Captures& captures_;
    RecentFrames recent_;
    std::uint64_t revision_ = 0;
    double refreshed_at_ = 0;
    Distribution frame_time_;
    Distribution latency_;
    std::vector<Stage> stages_;
    std::vector<std::string_view> coloured_;  ///< The stages in the order of their colours, which never change.
};

}  // namespace midview::ui
