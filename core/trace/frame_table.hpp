// Groups trace events into one record a frame.
#pragma once

#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "core/trace/collector.hpp"

namespace midview {

/// Ends the label of every stage.
inline constexpr std::string_view kStageUnit = " ms";

/// Returns a label such as "CUDA/upload ms".
std::string stage_label(std::string_view track, std::string_view name);

/// One value of a frame: a stage's milliseconds, summed over its runs, or a counter's last value. A counter has no
/// track.
struct Measure {
    std::string_view track;
    std::string_view name;
    int depth = 0;
    TraceTime start = 0;
    double value = 0;
    int track_id = 0;
    std::string_view parent = {};  ///< The name of the stage that encloses the first run, or empty.

    /// Returns a stage's label, or a counter's name.
    std::string label() const;
    /// Returns whether both belong to the same stage or counter.
    bool is(const Measure& other) const { return track == other.track && name == other.name; }
};

/// One run of an outermost stage on a CUDA stream.
struct StreamRun {
    std::string_view name;
    int track_id = 0;
    TraceTime start = 0;
    TraceTime end = 0;
};

struct FrameRecord {
    std::int64_t number = 0;
    TraceTime start = 0;
    TraceTime end = 0;              ///< The end of the frame's last work, on the CPU or the GPU.
    bool ended = false;             ///< Whether the event of the frame itself has arrived.
    std::vector<Measure> measures;  ///< Sorted by start time.
    std::vector<std::string> marks;
    std::vector<StreamRun> stream_runs;

    double milliseconds() const { return to_milliseconds(end - start); }
    /// Returns the measure of that track and name, or null.
    const Measure* find(std::string_view track, std::string_view name) const;
    /// Returns for how long each stage of a side stream ran beside the stages of the main stream, which is the one that
    /// ends last. That time adds nothing to the frame.
    std::vector<Measure> overlaps() const;
};

/// The label of FrameRecord::milliseconds().
inline constexpr std::string_view kFrameTimeLabel = "frame ms";

/// A sliding window of the latest frames. Late events, such as GPU stages, are added to a frame until it is evicted.
class FrameTable {
public:
    using OnEvict = std::function<void(const FrameRecord&)>;
    /// A capacity, in frames, that exceeds the lag of any GPU.
    static constexpr std::size_t kMaxGpuLag = 256;

    /// `on_evict` is called for each ended frame, in order, as it leaves the table.
    explicit FrameTable(std::size_t capacity, OnEvict on_evict = {})
        : capacity_(capacity), on_evict_(std::move(on_evict)) {}

    void add(const TraceEvent& event);
    void evict_all();
    /// Evicts the frames up to that number, and ignores their later events.
    void evict_through(std::int64_t number);
    const std::deque<FrameRecord>& frames() const { return frames_; }

private:
    std::int64_t frame_of(const TraceEvent& event) const;
    FrameRecord* record_of(std::int64_t number);
    void evict_oldest();

    std::size_t capacity_;
    OnEvict on_evict_;
    std::deque<FrameRecord> frames_;
    std::int64_t last_evicted_ = 0;
};

}  // namespace midview
