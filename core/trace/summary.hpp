// A whole trace in memory: a series of samples for each stage and counter.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/trace/frame_table.hpp"

namespace midview {

/// Summary statistics of some samples. Percentiles use the nearest-rank method.
struct Distribution {
    std::size_t count = 0;
    double mean = 0;
    double p50 = 0;
    double p90 = 0;
    double p99 = 0;
    double max = 0;
};

Distribution distribution_of(std::vector<float> samples);

/// The consecutive frames from `first` up to, but not including, `end`. Both index TraceSummary::frames().
struct FrameSpan {
    std::size_t first = 0;
    std::size_t end = 0;

    std::size_t size() const { return end - first; }
};

class TraceSummary {
public:
    struct Frame {
        std::int64_t number = 0;
        std::optional<double> start_ms;  ///< A CSV trace lacks it if the user has deleted its column.
        std::vector<std::string> marks;
    };

    struct Series {
        std::string label;
        std::string parent = {};    ///< The label of the stage that encloses this one, or empty.
        std::string previous = {};  ///< The label that came before this one in the first frame that has it.
        std::vector<float> samples = {};
        std::vector<std::uint32_t> frames = {};  ///< The index of each sample's frame, in rising order.

        /// Returns a stage's track. It is empty for a counter.
        std::string_view track() const;
        /// Returns a stage's name without its track and unit, or a counter's label.
        std::string_view name() const;
        std::optional<float> at(std::size_t frame) const;
        Distribution within(FrameSpan span) const;
    };

    void add(const FrameRecord& frame);
    /// Adds a frame, to which the following samples belong.
    void begin_frame(Frame frame);
    void add_sample(const std::string& label, double value);
    /// Notes that one stage runs within another. It does nothing if either has no sample, if the inner one already has
    /// a parent, or if the outer one lies within it.
    void nest(std::string_view inner, std::string_view outer);

    const std::vector<Frame>& frames() const { return frames_; }
    /// Returns all series, in order of first appearance.
    const std::vector<Series>& series() const { return series_; }
    /// Returns the series with that label, or null.
    const Series* find(std::string_view label) const;

private:
    std::vector<Frame> frames_;
    std::vector<Series> series_;
    std::map<std::string, std::size_t, std::less<>> index_of_label_;
    std::optional<std::size_t> last_sampled_;  ///< The series of the present frame's latest sample.
};

/// A line of a table of stages and counters.
struct OutlineRow {
    const TraceSummary::Series* series = nullptr;  ///< That of the first trace that has the label.
    std::string_view parent;
    int depth = 0;
};

/// Lists what any of the traces holds: the frame's time, then the stages track by track, then the counters. Stages
/// stand in the order in which they ran, each under the one that encloses it.
std::vector<OutlineRow> outline_of(std::span<const TraceSummary> traces);

}  // namespace midview
