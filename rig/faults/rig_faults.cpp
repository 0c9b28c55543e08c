// The part of Rig that starts a shot and looks for faults in its eyes.
#include <algorithm>
#include <utility>

#include "rig/faults/lens_distortion.hpp"
#include "rig/rig.hpp"

namespace midview {
namespace {

constexpr int kFewestCornersToJudge = 40;
constexpr int kFewestInliersToFlip = 20;

}  // namespace

RigHistory Rig::start_shot(Frame& frame) {
    const Frame uploaded = frame;
    // Maps that came with the input describe the eyes as they are.
    const bool may_guess = !settings_.flip && frame.maps().left.empty();
    RigHistory shot = correct_first_frame(frame, settings_.flip.value_or(may_guess ? last_corrections_.flip : Flip{}));
    if (!may_guess || !shot.matches_scarce) return shot;
    frame = uploaded;
    return correct_first_frame(frame, find_flip(uploaded));
}

/// Returns the flip under which the eyes match far better than under the present one, or else the present one.
Flip Rig::find_flip(const Frame& uploaded) {
    const auto swap_evidence_with = [&](Flip flip) {
        Frame frame = uploaded;
        return correct_first_frame(frame, flip).swap_evidence;
    };
    const Flip present = report_.flip;
    const int inliers_needed = std::max(kFewestInliersToFlip, 3 * report_.inliers);
    for (const Flip flip : kRightEyeFlips) {
        if (flip.horizontal == present.horizontal && flip.vertical == present.vertical) continue;
        const float evidence = swap_evidence_with(flip);
        if (report_.inliers < inliers_needed) continue;
        if (flip == Flip{}) return flip;
        // Flipping the other eye matches as well, but gives a flipped pair, in which the cues for depth disagree.
        const Flip of_left{Side::left, flip.horizontal, flip.vertical};
        return swap_evidence_with(of_left) < evidence ? of_left : flip;
    }
    return present;
}

RigHistory Rig::correct_first_frame(Frame& frame, Flip flip) {
    RigHistory shot(report_.frame, last_corrections_);
    report_.flip = shot.flip = flip;
    report_.focus_mismatch.reset();
    report_.eyes = {};
    report_.distortion = 0;
    correct_frame(frame, shot);
    return shot;
}

/// Looks for the cause if the eyes of a shot's first frame match badly or differ in colour.
void Rig::examine_eyes(Frame& frame, const RigHistory& shot) {
    const bool matched = shot.alignment.mean().has_value();
    if (matched && shot.colour.mean() && shot.colour.correction() == ColourMatch{}) return;
    const GreyPair grey = thumbnails_of(device_, frame, thumbnail_factor(frame.content.size()), pyramid_).grey;
    if (grey.size().empty()) return;
    report_.eyes = find_eye_faults({to_host(device_, grey.left), to_host(device_, grey.right)}, matched);
}

void Rig::watch_for_faults(const EyeMatches& matches, RigHistory& history) {
    if (!history.lenses_measured) {
        const std::optional<float> distortion = fit_distortion(matches, report_.frame);
        history.lenses_measured = distortion.has_value();
        report_.distortion = distortion.value_or(0);
    }
    if (matches.corners < kFewestCornersToJudge) return;
    history.matches_scarce = matches.scarce();
    const bool fades_in = !std::exchange(history.has_shown_detail, true);
    if (history.frame == 0) return;
    // Only a first frame is examined. So the shot starts again if it fades in on a fault, or if a fault has ended.
    const bool fault_ended = matches.convincing() && (report_.eyes.unrelated || report_.eyes.blank);
    history.outdated |= fault_ended || (fades_in && !matches.convincing());
    if (matches.convincing() && history.colour.correction() == ColourMatch{}) {
        report_.eyes.blown_out = report_.eyes.underexposed = std::nullopt;
    }
}

}  // namespace midview
