// Makes a level's matches into a field: strays are outvoted, and blank areas take the motion of their surface.
#pragma once

#include "vision/flow/search.hpp"

namespace midview::tracking {

inline constexpr int kVoters = 8;
using Votes = std::int16_t[kVoters];

/// The least value that has half of the weight at or below it. Masks stand in for branches, so that the CPU ranks
/// all voters in one vector.
MIDVIEW_HD std::int16_t weighted_median(const Votes& values, const Votes& weights, int total) {
    Votes ranks = {};
    MIDVIEW_UNROLL
    for (int other = 0; other < kVoters; ++other) {
        MIDVIEW_LANES
        for (int voter = 0; voter < kVoters; ++voter)
            ranks[voter] += weights[other] & -(values[other] <= values[voter]);
    }
    const auto half = std::int16_t((total + 1) / 2);
    std::int16_t median = INT16_MAX;
    MIDVIEW_LANES
    for (int voter = 0; voter < kVoters; ++voter) {
        const std::int16_t value = values[voter];
        const std::int16_t candidate = ranks[voter] >= half ? value : INT16_MAX;
        median = candidate < median ? candidate : median;
    }
    return median;
}

/// Along one axis: the median of voters three pixels apart, and then the mean of those that lie close to it.
MIDVIEW_HD PixelMatch vote(ImageView<const PixelMatch> matches, int x, int y, bool along_row) {
    constexpr int kFullSay = 64;  // Of a voter of the pixel's own shade. Each grey level between them takes 2.
    constexpr int kLeastSay = 4;
    constexpr int kClose = 3 * kMotionSteps / 8;

    const Shade shade = matches(x, y).shade;
    Votes us, vs, weights;
    int total = 0;
    MIDVIEW_UNROLL
    for (int voter = 0; voter < kVoters; ++voter) {
        const int offset = (2 * voter - (kVoters - 1)) * 3 / 2;
        const PixelMatch match = along_row ? matches(clamp_index(x + offset, matches.width), y)
                                           : matches(x, clamp_index(y + offset, matches.height));
        const int say = std::max(kFullSay - (__builtin_abs(match.shade - shade) >> (kShadeBits - 1)), int(kLeastSay));
        us[voter] = match.motion.x;
        vs[voter] = match.motion.y;
        weights[voter] = std::int16_t(1 + (match.weight * say >> 4));
        total += weights[voter];
    }
    const Motion median{weighted_median(us, weights, total), weighted_median(vs, weights, total)};

    int u_sum = 0, v_sum = 0, support = 0;
    MIDVIEW_LANES
    for (int voter = 0; voter < kVoters; ++voter) {
        const int u = us[voter] - median.x, v = vs[voter] - median.y;
        const int weight = weights[voter] & -(__builtin_abs(u) + __builtin_abs(v) <= kClose);
        u_sum += weight * u;
        v_sum += weight * v;
        support += weight;
    }
    const float share = 1 / float(support + 1);
    return {make_motion(median.x + round_steps(float(u_sum) * share), median.y + round_steps(float(v_sum) * share)),
            shade, std::int16_t(1 + support / (kVoters * kFullSay / 16 + 1))};
}

struct AgreeAlongRows {
    ImageView<const PixelMatch> matches;
    ImageView<PixelMatch> agreed;

    MIDVIEW_HD void operator()(int x, int y) const { agreed(x, y) = vote(matches, x, y, /*along_row=*/true); }
};

struct AgreeAlongColumns {
    ImageView<const PixelMatch> matches;
    ImageView<Motion> motion;

    MIDVIEW_HD void operator()(int x, int y) const { motion(x, y) = vote(matches, x, y, /*along_row=*/false).motion; }
};

}  // namespace midview::tracking
