// Plots a trace's frames: a stack of stages for each, the budget, and the marks.
#pragma once

#include <cstdint>

#include "app/timing/analysis.hpp"

namespace midview {

/// Gives each layer of a plot a colour, which stays the same when others come and go.
class LayerColours {
public:
    /// Returns the colour as 0xRRGGBB.
    std::uint32_t of(std::string_view layer);

private:
    std::vector<std::string> names_;
};

/// Returns the milliseconds at the top of a plot. The scale leaves out a budget that is far above the frames, and
/// clips a stall that would flatten the other frames.
double plot_height(const TraceAnalysis& analysis);

struct ChartedRun {
    std::string title;
    const TraceAnalysis* analysis;
};

/// Returns an SVG document with a plot for each run, all on one scale.
std::string draw_frame_chart(const std::vector<ChartedRun>& runs);

}  // namespace midview
