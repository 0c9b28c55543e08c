// Gathers events into one record a frame, and sums records up.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "core/trace/event.hpp"

namespace midview {

/// A stage's milliseconds in one frame, summed over its runs; or, without a track, a counter's last value.
struct Measure {
    std::string_view track;
    std::string_view name;
    int depth = 0;
    TraceTime start = 0;
    double value = 0;

    /// Such as "CUDA/upload ms"; a counter's is its name.
    std::string label() const;
    /// Whether both measure the same thing.
    bool is(const Measure& other) const { return track == other.track && name == other.name; }
};

struct FrameRecord {
    std::int64_t number = 0;
    TraceTime start = 0;
    TraceTime end = 0;              ///< When its last work finished, on the GPU if that was later.
    bool ended = false;             ///< False until the frame's own event has come.
    std::vector<Measure> measures;  ///< In the order in which they started.
    std::vector<std::string> marks;

    double milliseconds() const { return to_milliseconds(end - start); }
    /// Null if this frame has none such.
    const Measure* find(std::string_view track, std::string_view name) const;
};

/// The label of FrameRecord::milliseconds().
inline constexpr std::string_view kFrameTimeLabel = "frame ms";

/// Holds the latest frames, to which late events may still be added.
class FrameTable {
public:
    using Retire = std::function<void(const FrameRecord&)>;
    /// No GPU runs this many frames behind.
    static constexpr std::size_t kSettledAfter = 256;

    /// `retire` gets each ended frame, in order, as it leaves the table.
    explicit FrameTable(std::size_t capacity, Retire retire = {}) : capacity_(capacity), retire_(std::move(retire)) {}

    void add(const TraceEvent& event);
    void retire_all();
    const std::deque<FrameRecord>& frames() const { return frames_; }

private:
    FrameRecord* record_of(std::int64_t number);
    void retire_oldest();

    std::size_t capacity_;
    Retire retire_;
    std::deque<FrameRecord> frames_;
    std::int64_t last_retired_ = 0;
};

/// Percentiles are by nearest rank.
struct Distribution {
    std::size_t count = 0;
    double mean = 0;
    double p50 = 0;
    double p90 = 0;
    double p99 = 0;
    double max = 0;
};

Distribution distribution_of(std::vector<float> samples);

/// Every value of each stage and counter over some frames.
class TraceSummary {
public:
    struct Series {
        std::string label;
        int depth = 0;
        std::vector<float> samples;
    };

    void add(const FrameRecord& frame);
    void add(std::string_view label, int depth, double value);

    /// In order of first appearance.
    const std::vector<Series>& series() const { return series_; }
    /// Null if there is none of that label.
    const Series* find(std::string_view label) const;

private:
    std::vector<Series> series_;
    std::map<std::string, std::size_t, std::less<>> places_;  ///< In `series_`, by label.
};

}  // namespace midview
