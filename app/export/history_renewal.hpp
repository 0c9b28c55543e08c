// Bounds how far back an export's frames depend on earlier ones, so that a chunk or a resumed export can equal a
// single run.
#pragma once

#include <algorithm>
#include <functional>
#include <optional>

#include "pipeline/pipeline.hpp"

namespace midview {

/// The rig's corrections, the automatic range and the stabiliser never quite forget the frame on which they started. So
/// at each multiple of kPeriod, an export replaces all that its pipeline remembers by what it has gathered from only
/// the kLeadIn frames before. Those frames are processed twice.
class HistoryRenewal {
public:
    static constexpr int kPeriod = 500;
    static constexpr int kLeadIn = 20;

    /// Returns the first frame on which the result for `frame` depends.
    static int start_for(int frame) { return std::max(frame / kPeriod * kPeriod - kLeadIn, 0); }

    explicit HistoryRenewal(Pipeline& pipeline) : pipeline_(pipeline) {}

    /// Calls `process`, which must take the frame through the pipeline, once or twice. The last call's result counts.
    void process(std::int64_t frame, const std::function<void()>& process) {
        const bool is_first = !std::exchange(started_, true);
        if ((frame + kLeadIn) % kPeriod == 0 && !is_first) next_.emplace();
        if (next_) {
            pipeline_.exchange_past(*next_);
            if (frame % kPeriod == 0) {
                next_.reset();
            } else {
                process();
                pipeline_.exchange_past(*next_);
            }
        }
        process();
    }

private:
    Pipeline& pipeline_;
    std::optional<Pipeline::Past> next_;  ///< It is set during a lead-in.
    bool started_ = false;
};

}  // namespace midview
