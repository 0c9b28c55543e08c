#include "rig/range.hpp"

#include <algorithm>

#include "rig/thumbnails.hpp"

namespace midview {
namespace {

/// Matching slows sharply past each multiple of this, which is worth half a margin to avoid.
constexpr int kCostlyStep = 128;
constexpr int kScenesBetweenReviews = 6;
/// Longer, because the survey does not see what pressed, and would only let it be cut off again.
constexpr int kScenesAfterPressure = 30;

/// Whole steps within the limits. Most of the spare goes to the near end, where things come into a picture.
DisparityRange in_steps(DisparityRange needed) {
    const int count = std::min(round_up(needed.count(), kRangeStep), kMaxDisparityCount);
    const int min = std::clamp(needed.min - (count - needed.count()) / 3, -kMaxDisparity, kMaxDisparity - count + 1);
    return {min, min + count - 1};
}

}  // namespace

RangeKeeper::RangeKeeper(Size eye) : eye_(eye), range_(in_steps({-eye.width / 64, eye.width / 20})) {}

/// For the survey's coarseness, and for plain floors and walls that run on past the last point it could match.
DisparityRange RangeKeeper::with_margins(DisparityRange scene) const {
    const int wanted = 2 * thumbnail_factor(eye_) + scene.count() / 16;
    const int affordable = (round_up(scene.count(), kCostlyStep) - scene.count()) / 2;
    const int margin = 2 * affordable >= wanted ? std::min(wanted, affordable) : wanted;
    return {scene.min - margin, scene.max + margin};
}

void RangeKeeper::add_scene(DisparityRange scene) {
    const bool first = !scene_;
    scene_ = scene;
    const DisparityRange needed = with_margins(scene);
    lately_ = first ? needed : joined(lately_, needed);

    // Half the margin may be used up before the range moves.
    const bool fits = range_.min <= (needed.min + scene.min) / 2 && (needed.max + scene.max) / 2 <= range_.max;
    if (first || !fits) {
        range_ = in_steps(lately_);
        scenes_to_review_ = first ? kScenesBetweenReviews : std::max(scenes_to_review_, kScenesBetweenReviews);
    } else if (--scenes_to_review_ <= 0) {
        if (in_steps(lately_).count() < range_.count()) range_ = in_steps(lately_);
        lately_ = needed;
        scenes_to_review_ = kScenesBetweenReviews;
    }
}

void RangeKeeper::add_pressure(Pressure pressure) {
    if (!scene_) return;
    // False matches press too, however wide the range is, so it may go only so far past what was surveyed.
    const int leeway = std::max(kRangeStep, scene_->count() / 2);
    DisparityRange wider = range_;
    if (pressure.on_min && range_.min > scene_->min - leeway) wider.min -= kRangeStep;
    if (pressure.on_max && range_.max < scene_->max + leeway) wider.max += kRangeStep;
    if (wider == range_ || wider.count() > kMaxDisparityCount) return;
    range_ = in_steps(wider);
    lately_ = range_;
    scenes_to_review_ = kScenesAfterPressure;
}

}  // namespace midview
