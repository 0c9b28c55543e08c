// Optical flow on one level of the pyramid: the search for each pixel's jet in the previous frame, and the weighted
// median filter that regularises the result.
#pragma once

#include "vision/flow/jet.hpp"
#include "vision/imgproc/weighted_median.hpp"

namespace midview::tracking {

/// A pixel's flow vector, with what the median filter needs to weight it.
struct alignas(8) PixelMatch {
    Motion motion;
    Shade shade;          ///< The pixel's grey level, which tells whether a neighbour lies on its surface.
    std::int16_t weight;  ///< From 1 to 255; high where the jet has structure and the match is close.
};

/// Rounds to the nearest integer. `steps` must be above -256.
MIDVIEW_HD int round_steps(float steps) {
    return int(steps + 256.5f) - 256;
}

/// Keeps the cheapest of the candidate vectors that it is given. Deviating from the expected vector has a penalty,
/// which decides the result in textureless areas.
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

    /// Tries every whole-pixel offset within `radius` of the best vector so far.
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
        constexpr int kPenaltyPerPixel = 4;
        constexpr int kMaxPenalty = 32;
        const int penalty =
            std::min(motion_distance(motion, expected_) * kPenaltyPerPixel >> kMotionBits, int(kMaxPenalty));
        return penalty + distance(jet_, previous_.clamped(x_ + nearest_pixel(motion.x), y_ + nearest_pixel(motion.y)));
    }

    Jet jet_;
    ImageView<const Jet> previous_;
    int x_, y_;
    Motion expected_;
    Motion best_;
    int cost_;
};

/// Refines a vector by one damped Gauss-Newton step on the jet's 16 components. The vector does not move along an edge,
/// where the components do not constrain it (the aperture problem).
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

    const float residual = float(ee) - u * float(xe) - v * float(ye);
    const float structure = 1 / ((a + c) * inverse);  // Approximates the smaller eigenvalue.
    const float weight = structure / (structure + 32 * residual + kNoiseEnergy);
    constexpr int kSpan = 2 * kMotionSteps;  // The central differences span two pixels.
    return {make_motion(motion.x + round_steps(kSpan * u), motion.y + round_steps(kSpan * v)), 0,
            std::int16_t(1 + 254 * weight)};
}

/// Matches one level of the pyramid, with one thread for each pixel. The top level is searched exhaustively. Below it a
/// pixel tries the coarser level's flow and its tracker's speed, and then the 3x3 pixels around the best of those.
struct SearchLevel {
    static constexpr int kTopRadius = 6;

    ImageView<const Jet> jets;
    ImageView<const Jet> previous;
    ImageView<const Shade> shades;
    ImageView<const Motion> coarser;  ///< The flow of the next coarser level; empty at the top.
    ImageView<const Motion> speeds;   ///< The trackers' speeds, at the size of level 0.
    int level;
    ImageView<PixelMatch> matches;

    MIDVIEW_HD Motion from_coarser(int x, int y) const {
        const Motion motion = coarser.clamped(x, y);
        return make_motion(2 * motion.x, 2 * motion.y);
    }

    MIDVIEW_HD void operator()(int x, int y) const {
        const bool top = coarser.empty();
        BestMotion best(jets(x, y), previous, x, y, top ? Motion{} : from_coarser(x / 2, y / 2));
        if (top) {
            best.scan(kTopRadius);
        } else {
            // Coarse levels smear motion across edges, so the true vector is often that of a pixel some way off.
            MIDVIEW_UNROLL
            for (int reach = 3; reach <= 9; reach *= 3) {
                best.consider(from_coarser(x / 2 - reach, y / 2));
                best.consider(from_coarser(x / 2 + reach, y / 2));
                best.consider(from_coarser(x / 2, y / 2 - reach));
                best.consider(from_coarser(x / 2, y / 2 + reach));
            }
        }
        const Motion speed = speeds(x << level, y << level);
        best.consider(make_motion(speed.x >> level, speed.y >> level));
        best.scan(1);

        PixelMatch match = refine(jets, previous, x, y, best.motion());
        match.shade = shades(x, y);
        // Content that entered from outside the picture has no match, and must follow its neighbours.
        if (!jets.contains(x + nearest_pixel(match.motion.x), y + nearest_pixel(match.motion.y))) match.weight = 1;
        matches(x, y) = match;
    }
};

/// The number of taps of the weighted median filter, which removes outliers and gives textureless areas the flow of
/// their surface. It is separable: rows are filtered first, and then columns.
inline constexpr int kTaps = 8;
using Taps = std::int16_t[kTaps];

MIDVIEW_HD std::int16_t weighted_median(const Taps& values, const Taps& weights) {
    WeightedMedian<kTaps, std::int16_t> votes;
    MIDVIEW_UNROLL
    for (int tap = 0; tap < kTaps; ++tap) votes.set(tap, values[tap], weights[tap]);
    return std::int16_t(votes.value(0));
}

/// Filters one pixel along one axis. It takes the weighted median of taps three pixels apart, and then the weighted
/// mean of the taps that lie close to that median.
MIDVIEW_HD PixelMatch median_filter(ImageView<const PixelMatch> matches, int x, int y, bool along_row) {
    constexpr int kMaxSimilarity = 64;  // The weight at the pixel's own grey level, less 2 for each level away.
    constexpr int kMinSimilarity = 4;
    constexpr int kClose = 3 * kMotionSteps / 8;

    const Shade shade = matches(x, y).shade;
    Taps us, vs, weights;
    MIDVIEW_UNROLL
    for (int tap = 0; tap < kTaps; ++tap) {
        const int offset = (2 * tap - (kTaps - 1)) * 3 / 2;
        const PixelMatch match = along_row ? matches(clamp_index(x + offset, matches.width), y)
                                           : matches(x, clamp_index(y + offset, matches.height));
        const int similarity =
            std::max(kMaxSimilarity - (__builtin_abs(match.shade - shade) >> (kShadeBits - 1)), int(kMinSimilarity));
        us[tap] = match.motion.x;
        vs[tap] = match.motion.y;
        weights[tap] = std::int16_t(1 + (match.weight * similarity >> 4));
    }
    const Motion median{weighted_median(us, weights), weighted_median(vs, weights)};

    int u_sum = 0, v_sum = 0, support = 0;
    MIDVIEW_LANES
    for (int tap = 0; tap < kTaps; ++tap) {
        const int u = us[tap] - median.x, v = vs[tap] - median.y;
        const int weight = weights[tap] & -(__builtin_abs(u) + __builtin_abs(v) <= kClose);
        u_sum += weight * u;
        v_sum += weight * v;
        support += weight;
    }
    const float share = 1 / float(support + 1);
    return {make_motion(median.x + round_steps(float(u_sum) * share), median.y + round_steps(float(v_sum) * share)),
            shade, std::int16_t(1 + support / (kTaps * kMaxSimilarity / 16 + 1))};
}

struct FilterRows {
    ImageView<const PixelMatch> matches;
    ImageView<PixelMatch> filtered;

    MIDVIEW_HD void operator()(int x, int y) const {
        filtered(x, y) = median_filter(matches, x, y, /*along_row=*/true);
    }
};

struct FilterColumns {
    ImageView<const PixelMatch> matches;
    ImageView<Motion> motion;

    MIDVIEW_HD void operator()(int x, int y) const {
        motion(x, y) = median_filter(matches, x, y, /*along_row=*/false).motion;
    }
};

}  // namespace midview::tracking
