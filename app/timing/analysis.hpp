// Judges a trace's frames against their budget, splits it at its marks, and finds the stages to blame.
#pragma once

#include "core/trace/summary.hpp"

namespace midview {

/// All times in this header are in milliseconds.
struct TimedFrame {
    /// The time that the frame added to the run: from its start, or from the end of the frame before it if that is
    /// later, to its end. It includes a wait for the decoder, and excludes a wait until the picture is due. Frames in
    /// flight overlap, but their busy times do not.
    float busy = 0;
    float latency = 0;
    float budget = 0;     ///< 0 if there is none.
    bool judged = false;  ///< False without a budget, and for the warm-up frames with which a segment begins.

    bool missed() const { return judged && busy > budget; }
};

/// The figures of several frames, without those that warm up.
struct Pace {
    Distribution busy;
    Distribution latency;
    std::size_t judged = 0;
    std::size_t missed = 0;

    /// Returns the frames for each second of busy time.
    double throughput() const { return busy.mean > 0 ? 1000 / busy.mean : 0; }
};

/// The frames from one change of the settings or the input to the next.
struct Segment {
    FrameSpan frames;
    std::string label;  ///< The marks that begin it.
    Pace pace = {};
    /// How many frames at the start are not counted, because they load weights, compile shaders, allocate buffers or
    /// wait for the encoder to open. The last frame always counts.
    std::size_t warm_up = 0;

    /// Returns the label as printable text, cut to about that many letters.
    std::string short_label(std::size_t letters) const;
};

/// A stage, and the frames of one segment that missed their budget because of it.
struct Blame {
    std::size_t segment = 0;
    /// A stage with its track, such as "CUDA/match", or "decode" or "encode" if the frames waited for those, or
    /// kOutsideStages.
    std::string stage;
    bool stall = false;  ///< Whether the stage took much longer than it usually does. If not, it is simply the longest.
    double took = 0;     ///< The stage's median time in these frames.
    double usual = 0;    ///< The stage's median time in the segment.
    std::vector<std::size_t> frames = {};
};

/// The name for the part of a frame's busy time that no stage accounts for.
inline constexpr std::string_view kOutsideStages = "other";

/// Returns a stage's name in a Blame and among a plot's layers.
std::string blamed_name(const TraceSummary::Series& stage);

class TraceAnalysis {
public:
    using Series = TraceSummary::Series;

    /// The trace must outlive the analysis. A `budget` replaces those that the trace has recorded.
    explicit TraceAnalysis(const TraceSummary& trace, std::optional<double> budget = {});
    TraceAnalysis(const TraceAnalysis&) = delete;
    TraceAnalysis& operator=(const TraceAnalysis&) = delete;

    const TraceSummary& trace() const { return trace_; }
    /// Returns an entry for each of the trace's frames.
    const std::vector<TimedFrame>& frames() const { return frames_; }
    const std::vector<Segment>& segments() const { return segments_; }
    const Pace& pace() const { return pace_; }

    /// Returns how many frames the window and a live output dropped during the trace.
    std::int64_t dropped_by_playback() const;
    std::int64_t dropped_by_output() const;

    /// Accounts for every missed frame. The stage with the most frames comes first.
    std::vector<Blame> blames() const;
    /// Returns the stage that limits a segment's throughput, with no frames.
    Blame longest_stage(std::size_t segment) const;

    /// Returns the names of the layers of a plot: the outermost stages, the waits, and kOutsideStages last.
    std::vector<std::string> layers() const;
    bool is_layer(const Series& stage) const;
    /// Returns each layer's height in a frame. The heights sum to the busy time, so they are scaled down where the
    /// frame overlaps the one before it.
    std::vector<float> stack(std::size_t frame) const;

private:
    class Accuser;

    void time_frames(std::optional<double> budget);
    void choose_stages();
    /// Returns a stage's times without what it ran beside the main CUDA stream.
    const Series* without_overlap(const Series& stage);
    void split_at_marks();

    const TraceSummary& trace_;
    std::vector<TimedFrame> frames_;
    std::vector<Segment> segments_;
    Pace pace_;
    Series decode_wait_{"decode"};
    Series outside_{std::string(kOutsideStages)};
    std::deque<Series> shortened_;  ///< Owns what without_overlap() makes.
    /// What may be blamed: CUDA's stages without their overlap, GL's, the CPU's, `decode_wait_` and `outside_`.
    std::vector<const Series*> outermost_;
    std::vector<const Series*> layers_;  ///< Without `outside_`.
};

}  // namespace midview
