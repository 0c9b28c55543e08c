// Hands each of the previous frame's trackers on to the pixel that matched it, or drops it.
#pragma once

#include "core/portable.hpp"
#include "vision/flow/jet.hpp"

namespace midview::tracking {

/// One tracker for each pixel of a frame.
struct Trackers {
    ImageView<Jet> jets;
    ImageView<Motion> speeds;
    ImageView<Age> ages;
};

/// A match's distance above its motion, so that the least claim on a tracker is that of the closest match.
using Claim = unsigned long long;

MIDVIEW_HD Claim make_claim(int mismatch, Motion motion) {
    return Claim(mismatch) << 32 | Claim(std::uint16_t(motion.x)) << 16 | std::uint16_t(motion.y);
}

MIDVIEW_HD Motion claimed_motion(Claim claim) {
    return {std::int16_t(claim >> 16), std::int16_t(claim)};
}

/// A tracker that no pixel claims has been covered, and ends here.
struct ClaimTrackers {
    ImageView<const Jet> jets;
    ImageView<const Jet> trackers;
    ImageView<const Motion> motion;
    ImageView<Claim> claims;

    MIDVIEW_HD void operator()(int x, int y) const {
        const Motion back = motion(x, y);
        const int from_x = x + nearest_pixel(back.x);
        const int from_y = y + nearest_pixel(back.y);
        if (!claims.contains(from_x, from_y)) return;
        atomic_min(claims(from_x, from_y), make_claim(distance(jets(x, y), trackers(from_x, from_y)), back));
    }
};

struct InheritTrackers {
    /// Neighbours on a surface that grows share a tracker. Claims further apart than this come from two surfaces.
    static constexpr int kSameSurface = 3 * kMotionSteps / 2;

    ImageView<const Motion> motion;
    ImageView<const Claim> claims;
    struct {
        ImageView<const Jet> jets;
        ImageView<const Motion> speeds;
        ImageView<const Age> ages;
    } before;
    Trackers after;  ///< Its jets come in as the frame's own.
    int tolerance;
    int jet_forgetting;  ///< The new frame's share, in 32nds.
    int speed_forgetting;

    MIDVIEW_HD void operator()(int x, int y) const {
        const Motion back = motion(x, y);
        const int from_x = x + nearest_pixel(back.x);
        const int from_y = y + nearest_pixel(back.y);
        after.speeds(x, y) = back;
        after.ages(x, y) = 0;
        if (!claims.contains(from_x, from_y)) return;
        if (motion_distance(claimed_motion(claims(from_x, from_y)), back) > kSameSurface) return;

        const Jet seen = after.jets(x, y);
        const Jet remembered = sample(before.jets, x, y, back);
        if (distance(seen, remembered) > tolerance + jet_contrast(seen) / 2) return;

        const int age = before.ages(from_x, from_y);
        const Motion speed = age == 0 ? back : before.speeds(from_x, from_y);
        after.jets(x, y) = mix(remembered, seen, jet_forgetting);
        after.speeds(x, y) = make_motion(speed.x + (back.x - speed.x) * speed_forgetting / kMotionSteps,
                                         speed.y + (back.y - speed.y) * speed_forgetting / kMotionSteps);
        after.ages(x, y) = Age(std::min(age + 1, 255));
    }
};

}  // namespace midview::tracking
