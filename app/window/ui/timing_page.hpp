// Shows where the latest frames' time went.
#pragma once

#include <imgui.h>

#include <atomic>
#include <mutex>

#include "app/timing/frame_chart.hpp"
#include "app/window/captures.hpp"
#include "app/window/player.hpp"
#include "core/trace/collector.hpp"

namespace midview::ui {

/// Returns the milliseconds that a frame may take in the window.
double frame_budget(const SourceInfo& source);

/// Collects the trace records of the open input's last kFrames frames. Tracing is on while it lives. Safe from any
/// thread.
class RecentFrames final : private TraceSink {
public:
    static constexpr std::size_t kFrames = 240;

    /// Returns the frames that have ended. The latest may not have their GPU times yet.
    TraceSummary summary() const;
    /// Returns a number that rises whenever the frames change.
    std::uint64_t revision() const { return revision_; }

private:
    void record(std::span<const TraceEvent> events) override;

    mutable std::mutex mutex_;
    FrameTable table_{kFrames};
    std::atomic<std::uint64_t> revision_ = 0;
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
    /// Returns the frames' busy times, which do not overlap.
    const Distribution& frame_time() const { return pace_.busy; }

private:
    struct Stage {
        std::string track;
        std::string name;
        int depth = 0;
        Distribution time;
        ImU32 colour = 0;  ///< The stage's colour in the plot, or 0 if it is not plotted.
    };

    /// Analyses the recent frames, if they have changed. The plot follows every change, and the figures only some.
    void analyse();
    void plot();
    void plot_marks(ImVec2 corner, ImVec2 size) const;
    void totals() const;
    void stage_table() const;
    void trace_buttons();

    const Player& player_;
    Captures& captures_;
    RecentFrames recent_;
    TraceSummary trace_;
    std::optional<TraceAnalysis> analysis_;
    std::uint64_t analysed_revision_ = 0;
    std::uint64_t refreshed_revision_ = 0;
    double refreshed_at_ = 0;
    Pace pace_;
    std::vector<Stage> stages_;
    LayerColours colours_;
};

}  // namespace midview::ui
