// The stabiliser's pixel stages, for one eye.
#pragma once

#include <algorithm>

#include "core/stereo.hpp"
#include "vision/flow/motion.hpp"

namespace midview::stabilising {

/// What a pixel remembers besides its disparity and confidence.
struct alignas(2) Recollection {
    Grey grey;           ///< How it looked while the matcher last agreed with it.
    std::uint8_t trust;  ///< The evidence for its disparity, less the evidence against it.
};

/// One eye's result for a frame, which the next frame starts from.
struct History {
    ImageView<Disparity> disparity;
    ImageView<Confidence> confidence;
    ImageView<Recollection> memory;
};

/// One eye of the present frame.
struct Sight {
    ImageView<const Rgba> colour;
    ImageView<const Rgba> other_eye;
    ImageView<const Grey> grey;
    ImageView<const Disparity> disparity;
    ImageView<const Confidence> confidence;
    int towards_other;  ///< The sign of the step along a disparity.
};

/// What one frame's match adds to a pixel's trust.
MIDVIEW_HD int evidence(Confidence confidence) {
    return 8 + confidence * 24 / 256;
}

struct StartHistory {
    Sight sight;
    History after;

    MIDVIEW_HD void operator()(int x, int y) const {
        after.disparity(x, y) = sight.disparity(x, y);
        after.confidence(x, y) = sight.confidence(x, y);
        after.memory(x, y) = {sight.grey(x, y), std::uint8_t(evidence(sight.confidence(x, y)))};
    }
};

/// The side of a tile of the drift map, in cells of the motion field.
inline constexpr int kDriftTile = 4;

/// How much disparity has changed since the last frame in and around a tile, as it does when things come nearer.
/// Without it, averaging would lag behind them.
struct MeasureDrift {
    static constexpr int kSide = 5;
    static constexpr int kSamples = kSide * kSide;
    static constexpr int kSpacing = 3;

    Sight sight;
    MotionField field;
    History before;
    ImageView<Disparity> drift;

    MIDVIEW_HD static int cell(int tile, int sample, int cells) {
        return clamp_index(tile * kDriftTile + kDriftTile / 2 + kSpacing * (sample - kSide / 2), cells);
    }

    MIDVIEW_HD void operator()(int tile_x, int tile_y) const {
        int changes[kSamples];
        int weights[kSamples];
        MIDVIEW_UNROLL
        for (int i = 0; i < kSamples; ++i) {
            const int cell_x = cell(tile_x, i % kSide, field.motion.width);
            const int cell_y = cell(tile_y, i / kSide, field.motion.height);
            const Motion back = field.motion(cell_x, cell_y);
            const int x = cell_x * field.reduction;
            const int y = cell_y * field.reduction;
            const int from_x = x + nearest_pixel(back.x * field.reduction);
            const int from_y = y + nearest_pixel(back.y * field.reduction);
            changes[i] = sight.disparity(x, y) - before.disparity.clamped(from_x, from_y);
            const int confidence = std::min(sight.confidence(x, y), before.confidence.clamped(from_x, from_y));
            weights[i] = field.age(cell_x, cell_y) > 0 ? confidence : 0;
        }

        // The mean of ever closer samples. One sure sample of no change holds it at rest where little else is sure.
        int mean = 0;
        for (int reach = 8 * kSubpixels; reach >= kSubpixels / 2; reach /= 4) {
            int sum = 0, total = 256;
            MIDVIEW_UNROLL
            for (int i = 0; i < kSamples; ++i) {
                const int weight = __builtin_abs(changes[i] - mean) <= reach ? weights[i] : 0;
                sum += weight * changes[i];
                total += weight;
            }
            mean = sum / total;
        }
        drift(tile_x, tile_y) = Disparity(mean - (mean > 0) + (mean < 0));  // A last sixteenth is noise.
    }
};

/// Each pixel holds on to the disparity that it inherits until the evidence against it outweighs its trust.
struct CarryDisparity {
    Sight sight;
    MotionField field;
    ImageView<const Disparity> drift;
    History before;
    History after;
    int most_trust;

    struct Ancestor {
        int x = 0, y = 0;
        int cost = INT32_MAX;  ///< In grey levels.
    };

    /// Of the four pixels around the end of the motion, the nearest that looks like this one. Looks keep an edge of
    /// depth on its edge in the picture, where rounding alone would let it creep.
    MIDVIEW_HD Ancestor find_ancestor(int x, int y, Motion back) const {
        constexpr int kLevelsPerPixel = 12;
        const int exact_x = x * kMotionSteps + back.x * field.reduction;
        const int exact_y = y * kMotionSteps + back.y * field.reduction;
        Ancestor best;
        MIDVIEW_UNROLL
        for (int corner = 0; corner < 4; ++corner) {
            const int from_x = (exact_x >> kMotionBits) + corner % 2;
            const int from_y = (exact_y >> kMotionBits) + corner / 2;
            const int off =
                __builtin_abs(from_x * kMotionSteps - exact_x) + __builtin_abs(from_y * kMotionSteps - exact_y);
            const int cost = __builtin_abs(before.memory.clamped(from_x, from_y).grey - sight.grey(x, y)) +
                             (off * kLevelsPerPixel >> kMotionBits);
            if (cost < best.cost) best = {from_x, from_y, cost};
        }
        return best;
    }

    /// How unlike the other eye a small cross of pixels is at that disparity.
    MIDVIEW_HD int mismatch(int x, int y, int disparity) const {
        const int shift = sight.towards_other * whole_pixels(disparity);
        const auto at = [&](int dx, int dy) {
            const Rgba own = sight.colour.clamped(x + dx, y + dy);
            return std::min(colour_distance(own, sight.other_eye.clamped(x + dx + shift, y + dy)), 60);
        };
        return 2 * at(0, 0) + at(-1, 0) + at(1, 0) + at(0, -1) + at(0, 1);
    }

    /// The trust lost when the matcher contradicts the held disparity. A pixel that looks as it always did has not
    /// changed its depth, so the matcher alone wears trust down slowly, except in a tracker's first frames. Once its
    /// looks have changed, an edge is passing, and the eyes decide at once.
    MIDVIEW_HD int doubt(int x, int y, int held, Grey remembered, int age) const {
        constexpr int kMismatchNoise = 10;
        constexpr int kGreyNoise = 8;
        const Confidence confidence = sight.confidence(x, y);
        const int worse = std::max(mismatch(x, y, held) - mismatch(x, y, sight.disparity(x, y)) - kMismatchNoise, 0);
        const int contrary = evidence(confidence) + worse * confidence / 256;
        const int youth = 1 + (64 >> std::min(age * age, 7));
        const int changed = std::max(__builtin_abs(remembered - sight.grey(x, y)) - kGreyNoise, 0);
        return (youth * contrary + 8) / 32 + changed * (8 + 2 * worse);
    }

    /// The further trust lost where things move fast, across or in depth. Tracking errs there, and boiling goes unseen.
    MIDVIEW_HD static int haste(Motion back, int nearing) {
        constexpr int kCalmSpeed = 4 * kMotionSteps;
        constexpr int kCalmNearing = kSubpixels / 2;
        return std::max(motion_distance(back, {}) - kCalmSpeed, 0) +
               16 * std::max(__builtin_abs(nearing) - kCalmNearing, 0);
    }

    MIDVIEW_HD void operator()(int x, int y) const {
        constexpr int kMostChangeIfTracked = 32;
        constexpr int kMostChangeIfLost = 8;
        const StartHistory restart{sight, after};
        const int cell_x = x / field.reduction, cell_y = y / field.reduction;
        const int age = field.age(cell_x, cell_y);
        const Motion back = field.motion(cell_x, cell_y);
        const Ancestor from = find_ancestor(x, y, back);
        if (!before.memory.contains(from.x, from.y)) return restart(x, y);
        if (from.cost > (age > 0 ? kMostChangeIfTracked : kMostChangeIfLost)) return restart(x, y);

        const int nearing = drift(cell_x / kDriftTile, cell_y / kDriftTile);
        constexpr int kMost = kMaxDisparity * kSubpixels;
        int held = std::min(std::max(before.disparity(from.x, from.y) + nearing, -kMost), +kMost);
        int confidence = before.confidence(from.x, from.y);
        Recollection memory = before.memory(from.x, from.y);
        const int change = sight.disparity(x, y) - held;
        if (__builtin_abs(change) <= kSubpixels) {
            const int gain = evidence(sight.confidence(x, y));
            const int share = 256 * gain / (2 * memory.trust + gain);
            held += (change * share + 128) >> 8;
            confidence += ((sight.confidence(x, y) - confidence) * share + 128) >> 8;
            memory = {Grey((3 * memory.grey + sight.grey(x, y) + 2) / 4),
                      std::uint8_t(std::min(memory.trust + gain, most_trust))};
        } else {
            const int trust = memory.trust - doubt(x, y, held, memory.grey, age) - haste(back, nearing);
            if (trust < 0) return restart(x, y);
            memory.trust = std::uint8_t(trust);
        }
        after.disparity(x, y) = Disparity(held);
        after.confidence(x, y) = Confidence(confidence);
        after.memory(x, y) = memory;
    }
};

}  // namespace midview::stabilising
