// Finds each pixel's jet in the previous frame, on one level of the pyramid.
#pragma once

#include "vision/flow/jet.hpp"

namespace midview::tracking {

struct alignas(8) PixelMatch {
    Motion motion;
    Shade shade;          ///< Of the pixel, to tell which neighbours lie on its surface.
    std::int16_t weight;  ///< From 1 to 255: high where the jet has structure and the match is close.
};

/// To the nearest, for a few pixels' worth of steps at most.
MIDVIEW_HD int round_steps(float steps) {
    return int(steps + 256.5f) - 256;
}

/// The best of the motions that it is shown. Leaving the expected motion has a price, which settles blank areas.
class BestMotion {
public:
    MIDVIEW_HD BestMotion(const Jet& jet, ImageView<const Jet> previous, int x, int y, Motion expected)
        : jet_(jet),
          previous_(previous),
          x_(x),
          y_(y),
          expected_(expected),
          best_(expected),
          cost_(cost_of(expected)) {}

    MIDVIEW_HD Motion motion() const { return best_; }

    MIDVIEW_HD void consider(Motion motion) {
        const int cost = cost_of(motion);
        best_ = cost < cost_ ? motion : best_;
        cost_ = std::min(cost, cost_);
    }

    /// Tries every whole step within the radius of the best so far.
    MIDVIEW_HD void scan(int radius) {
        const Motion centre = best_;
        for (int dy = -radius; dy <= radius; ++dy) {
            for (int dx = -radius; dx <= radius; ++dx) {
                consider(make_motion(centre.x + dx * kMotionSteps, centre.y + dy * kMotionSteps));
            }
        }
    }

private:
    MIDVIEW_HD int cost_of(Motion motion) const {
        constexpr int kPricePerPixel = 4;
        constexpr int kMostPrice = 32;
        const int price = std::min(motion_distance(motion, expected_) * kPricePerPixel >> kMotionBits, int(kMostPrice));
        return price + distance(jet_, previous_.clamped(x_ + nearest_pixel(motion.x), y_ + nearest_pixel(motion.y)));
    }

    Jet jet_;
    ImageView<const Jet> previous_;
    int x_, y_;
    Motion expected_;
    Motion best_;
    int cost_;
};

/// One damped Gauss-Newton step on the 16 components. Along an edge, where they say nothing, the motion stays.
MIDVIEW_HD PixelMatch refine(ImageView<const Jet> jets, ImageView<const Jet> previous, int x, int y, Motion motion) {
    const Jet here = jets(x, y), there = sample(previous, x, y, motion);
    const Jet left = jets.clamped(x - 1, y), right = jets.clamped(x + 1, y);
    const Jet above = jets.clamped(x, y - 1), below = jets.clamped(x, y + 1);
    int xx = 0, xy = 0, yy = 0, xe = 0, ye = 0, ee = 0;
    MIDVIEW_LANES
    for (int i = 0; i < kJetLength; ++i) {
        const auto gx = std::int16_t(right.at[i] - left.at[i]);
        const auto gy = std::int16_t(below.at[i] - above.at[i]);
        const auto error = std::int16_t(here.at[i] - there.at[i]);
        xx += gx * gx, xy += gx * gy, yy += gy * gy;
        xe += gx * error, ye += gy * error, ee += error * error;
    }
    // The damping grows with the error, which keeps a step under 1.5 pixels.
    constexpr float kNoiseEnergy = 50;
    const float damping = kNoiseEnergy + 0.5f * float(ee);
    const float a = float(xx) + damping, b = float(xy), c = float(yy) + damping;
    const float inverse = 1 / (a * c - b * b);
    const float u = (c * float(xe) - b * float(ye)) * inverse;
    const float v = (a * float(ye) - b * float(xe)) * inverse;

    const float unexplained = float(ee) - u * float(xe) - v * float(ye);
    const float structure = 1 / ((a + c) * inverse);  // Near the smaller eigenvalue.
    const float weight = structure / (structure + 32 * unexplained + kNoiseEnergy);
    constexpr int kSpan = 2 * kMotionSteps;  // Of the differences.
    return {make_motion(motion.x + round_steps(kSpan * u), motion.y + round_steps(kSpan * v)), 0,
            std::int16_t(1 + 254 * weight)};
}

struct SearchLevel {
    static constexpr int kTopRadius = 6;

    ImageView<const Jet> jets;
    ImageView<const Jet> previous;
    ImageView<const Shade> shades;
    ImageView<const Motion> coarser;  ///< The level above's result; empty at the top.
    ImageView<const Motion> speeds;   ///< The trackers', on level 0.
    int level;
    ImageView<PixelMatch> matches;

    MIDVIEW_HD Motion from_above(int x, int y) const {
        const Motion motion = coarser.clamped(x, y);
        return make_motion(2 * motion.x, 2 * motion.y);
    }

    MIDVIEW_HD void operator()(int x, int y) const {
        const bool top = coarser.empty();
        BestMotion best(jets(x, y), previous, x, y, top ? Motion{} : from_above(x / 2, y / 2));
        if (top) {
            best.scan(kTopRadius);
        } else {
            // Coarse levels smear motion over edges, so the truth is often that of a pixel some way off.
            MIDVIEW_UNROLL
            for (int reach = 3; reach <= 9; reach *= 3) {
                best.consider(from_above(x / 2 - reach, y / 2));
                best.consider(from_above(x / 2 + reach, y / 2));
                best.consider(from_above(x / 2, y / 2 - reach));
                best.consider(from_above(x / 2, y / 2 + reach));
            }
        }
        const Motion speed = speeds(x << level, y << level);
        best.consider(make_motion(speed.x >> level, speed.y >> level));
        best.scan(1);

        PixelMatch match = refine(jets, previous, x, y, best.motion());
        match.shade = shades(x, y);
        // What has come from outside the picture matches nothing, and must follow its neighbours.
        if (!jets.contains(x + nearest_pixel(match.motion.x), y + nearest_pixel(match.motion.y))) match.weight = 1;
        matches(x, y) = match;
    }
};

}  // namespace midview::tracking
