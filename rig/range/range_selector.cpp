#include "rig/range/range_selector.hpp"

#include <algorithm>

#include "rig/thumbnails.hpp"

namespace midview {
namespace {

/// Matching slows sharply past each multiple of this count, so up to half a margin is given up to stay below one.
constexpr int kCostlyStep = 128;
constexpr int kScenesBetweenReviews = 6;
/// The wait is longer after an overflow, because the coarse match misses the object that caused it and would narrow the
/// range again.
constexpr int kScenesAfterOverflow = 30;

/// Rounds a range up to whole steps within the limits. Most of the spare disparities go to the near end, where objects
/// enter a picture.
DisparityRange in_steps(DisparityRange needed) {
    const int count = std::min(round_up(needed.count(), kRangeStep), kMaxDisparityCount);
    const int min = std::clamp(needed.min - (count - needed.count()) / 3, -kMaxDisparity, kMaxDisparity - count + 1);
    return {min, min + count - 1};
}

}  // namespace

DisparityRange usual_range(Size eye) {
    return in_steps({-eye.width / 64, eye.width / 20});
}

/// Adds margins for the coarse match's low resolution, and for plain floors and walls that continue past its last
/// matched point.
DisparityRange RangeSelector::with_margins(DisparityRange scene) const {
    const int wanted = 2 * thumbnail_factor(eye_) + scene.count() / 16;
    const int affordable = (round_up(scene.count(), kCostlyStep) - scene.count()) / 2;
    const int margin = 2 * affordable >= wanted ? std::min(wanted, affordable) : wanted;
    return {scene.min - margin, scene.max + margin};
}

void RangeSelector::add_scene(DisparityRange scene) {
    const bool first = !scene_;
    scene_ = scene;
    const DisparityRange needed = with_margins(scene);
    recent_need_ = first ? needed : joined(recent_need_, needed);

    // Half the margin may be used up before the range moves.
    const bool fits = range_.min <= (needed.min + scene.min) / 2 && (needed.max + scene.max) / 2 <= range_.max;
    if (first || !fits) {
        range_ = in_steps(recent_need_);
        scenes_to_review_ = first ? kScenesBetweenReviews : std::max(scenes_to_review_, kScenesBetweenReviews);
    } else if (--scenes_to_review_ <= 0) {
        if (in_steps(recent_need_).count() < range_.count()) range_ = in_steps(recent_need_);
        recent_need_ = needed;
        scenes_to_review_ = kScenesBetweenReviews;
    }
}

void RangeSelector::add_overflow(RangeOverflow overflow) {
    if (!scene_) return;
    // False matches overflow any range, so the range may grow only this far past the measured scene.
    const int leeway = std::max(kRangeStep, scene_->count() / 2);
    DisparityRange wider = range_;
    if (overflow.at_min && range_.min > scene_->min - leeway) wider.min -= kRangeStep;
    if (overflow.at_max && range_.max < scene_->max + leeway) wider.max += kRangeStep;
    if (wider == range_ || wider.count() > kMaxDisparityCount) return;
    range_ = in_steps(wider);
    recent_need_ = range_;
    scenes_to_review_ = kScenesAfterOverflow;
}

}  // namespace midview
