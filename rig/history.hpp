// What the rig stage remembers of the present shot.
#pragma once

#include <algorithm>
#include <optional>

#include "rig/alignment/eye_matcher.hpp"
#include "rig/borders/bars.hpp"
#include "rig/range/coarse_match.hpp"
#include "rig/range/depth_extent.hpp"

namespace midview {

/// Turns a shot's noisy measurements into a correction that seldom changes: a running mean with hysteresis. `T{}` is no
/// correction, and `blend(from, to, share)` mixes two values.
template <class T>
class Smoothed {
public:
    /// `correction` holds until the first measurement is added.
    explicit Smoothed(const T& correction) : correction_(correction) {}

    /// Adds a measurement. `distance(a, b)` must be 1 for the smallest flaw that is worth correcting.
    template <class Distance>
    void add(const T& measured, Distance distance) {
        const bool first = count_ == 0;
        count_ = std::min(count_ + 1, kMemory);
        mean_ = first ? measured : blend(mean_, measured, 1 / float(count_));

        const bool correcting = !first && correction_ != T{};
        if (distance(mean_, T{}) < (correcting ? kRelease : 1)) {
            correction_ = {};
        } else if (!correcting || distance(mean_, correction_) > kSlack) {
            correction_ = mean_;
        }
    }

    /// Returns nothing until the shot has been measured.
    std::optional<T> mean() const { return count_ > 0 ? std::optional(mean_) : std::nullopt; }
    const T& correction() const { return correction_; }

private:
    static constexpr int kMemory = 4;
    static constexpr float kRelease = 0.6f;  ///< A correction ends when its flaw has shrunk to this distance.
    static constexpr float kSlack = 0.25f;   ///< How far the correction may trail the mean.

    int count_ = 0;
    T mean_{};
    T correction_;
};

/// The corrections in force on a frame. They outlast a cut until the new shot has shown enough detail to be measured,
/// so that a black frame between two shots changes nothing.
struct RigCorrections {
    Bars bars;
    Alignment alignment;
    ColourMatch colour;
    DisparityRange range;
    Flip flip{};
};

struct RigHistory {
    RigHistory(Size eye, const RigCorrections& last)
        : flip(last.flip), bars(last.bars), alignment(last.alignment), colour(last.colour), range(eye, last.range) {}

    RigCorrections corrections() const {
        return {bars.bars(), alignment.correction(), colour.correction(), range.range(), flip};
    }

    std::int64_t frame = 0;  ///< The present frame's number in the shot.
    Flip flip;
    BarTracker bars;
    Smoothed<Alignment> alignment;
    Smoothed<ColourMatch> colour;
    RangeSelector range;
    std::optional<int> typical_disparity;  ///< The mean over the first inliers of the shot, in pixels.
    int coarse_matches = 0;                ///< How many coarse matches `swap_evidence` averages.
    float swap_evidence = 0;
    std::int64_t next_focus_frame = 0;

    bool has_shown_detail = false;  ///< Whether a frame has had enough corners to tell if the eyes match.
    bool matches_scarce = false;    ///< Whether the last such frame had few matches.
    bool lenses_measured = false;
    std::optional<float> mismatch;  ///< Of the last dense map that was measured (DepthStatistics).
    bool outdated = false;          ///< Set when the eyes have changed so much that the shot must be measured afresh.

    // The measurements that are on their way from the device.
    Deferred<LineProfile> pending_lines;
    Deferred<EyeMatches> pending_matches;
    Deferred<CoarseMatch> pending_coarse_match;
    Deferred<DepthStatistics> pending_depth;
};

}  // namespace midview
