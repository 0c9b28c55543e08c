// Bounds how far back an export's frames depend on earlier ones, so that a chunk or a resumed export can equal a
// single run.
#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <utility>

#include "core/trace/names.hpp"
#include "core/trace/trace.hpp"
#include "pipeline/pipeline.hpp"

namespace midview {

/// The rig's corrections, the automatic range and the stabiliser never quite forget the frame on which they started. So
/// at each multiple of kPeriod, an export replaces all that its pipeline remembers by what it has gathered from only
/// the kLeadIn frames before. Those frames are processed twice. Over the last of them the output fades from one result
/// to the other, because in a scene that stands still the change would show as a jump at depth edges.
class HistoryRenewal {
public:
    static constexpr int kPeriod = 500;
    static constexpr int kLeadIn = 20;
    static constexpr int kFade = 12;

    /// Returns the first frame on which the result for `frame` depends.
    static int start_for(int frame) { return std::max(frame / kPeriod * kPeriod - kLeadIn, 0); }

    /// `fade_in` is called between a frame's two results, with the share of the output that the first should have.
    HistoryRenewal(Pipeline& pipeline, std::function<void(float share)> fade_in)
        : pipeline_(pipeline), fade_in_(std::move(fade_in)) {}

    /// Calls `process`, which must take the frame through the pipeline, once or twice.
    void process(std::int64_t frame, const std::function<void()>& process) {
        const bool is_first = !std::exchange(started_, true);
        if ((frame + kLeadIn) % kPeriod == 0 && !is_first) next_.emplace();
        if (next_) {
            pipeline_.exchange_past(*next_);
            if (frame % kPeriod == 0) {
                next_.reset();
            } else {
                trace_counter(trace_name::kProcessedTwice, 1);
                process();
                const int frames_left = kPeriod - int(frame % kPeriod);
                if (frames_left < kFade) fade_in_(1 - float(frames_left) / kFade);
                pipeline_.exchange_past(*next_);
            }
        }
        process();
    }

private:
    Pipeline& pipeline_;
    std::function<void(float)> fade_in_;
    std::optional<Pipeline::Past> next_;  ///< It is set during a lead-in.
    bool started_ = false;
};

}  // namespace midview
