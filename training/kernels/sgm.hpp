// The arithmetic of the program's default matcher: a 7x5 census, four SGM paths, P1 10, P2 80 and a V-shaped fit.
#pragma once

#include <cstddef>

#include "numerics.hpp"

namespace midview::training {

/// A label is a disparity's place in the range searched.
inline constexpr int kLabels = 128;
inline constexpr int kPaths = 4;
inline constexpr int kP1 = 10;

struct Range {
    int low, high;
};

/// A batch of pairs to match. Picture i is matched against picture i + count, leftwards.
struct MatchJob {
    const std::uint8_t* grey;  ///< 2 * count pictures.
    const Range* ranges;
    std::uint32_t* census;  ///< Scratch, of the size of `grey`.
    std::uint16_t* sums;    ///< Scratch, with kLabels values for each pixel of `disparity`.
    float* disparity;       ///< The result: count maps.
    int count, width, height;

    TRAINING_HD std::size_t index(int picture, int x, int y) const {
        return (std::size_t(picture) * height + y) * width + x;
    }
};

TRAINING_HD int lesser(int a, int b) {
    return a < b ? a : b;
}
TRAINING_HD int greater(int a, int b) {
    return a > b ? a : b;
}

TRAINING_HD void census_transform(const MatchJob& job, int picture, int x, int y) {
    const auto at = [&](int column, int row) {
        return job.grey[job.index(picture, lesser(greater(column, 0), job.width - 1),
                                  lesser(greater(row, 0), job.height - 1))];
    };
    std::uint32_t bits = 0;
    for (int dy = -2; dy <= 2; ++dy) {
        for (int dx = -3; dx <= 3; ++dx) {
            if (dy != 0 || dx * dx > 1) bits = bits << 1 | (at(x + dx, y + dy) < at(x, y));
        }
    }
    job.census[job.index(picture, x, y)] = bits;
}

TRAINING_HD int matching_cost(const MatchJob& job, int picture, Range range, int x, int y, int label) {
    constexpr int kOutOfRange = 64, kOutOfPicture = 12;
    const int disparity = range.low + label;
    if (disparity > range.high) return kOutOfRange;
    if (disparity > x || x - disparity >= job.width) return kOutOfPicture;
    const std::uint32_t differing =
        job.census[job.index(picture, x, y)] ^ job.census[job.index(picture + job.count, x - disparity, y)];
#ifdef __CUDA_ARCH__
    return __popc(differing);
#else
    return __builtin_popcount(differing);
#endif
}

/// P2, which falls across an edge in the picture.
TRAINING_HD int jump_penalty(int grey, int last_grey) {
    return greater(kP1, 800 / (10 + greater(grey - last_grey, last_grey - grey)));
}

/// What a path adds to a label's matching cost, from the last pixel's costs: at that label, beside it, and the least.
TRAINING_HD int transition_cost(int same, int below, int above, int least, int p2) {
    return lesser(lesser(same, least + p2), lesser(below, above) + kP1) - least;
}

TRAINING_HD float subpixel_offset(int below, int best, int above) {
    return .5f * float(below - above) / float(greater(1, greater(below, above) - best));
}

/// Paths 0 and 1 run along rows and paths 2 and 3 along columns; the odd ones run backwards.
struct Path {
    int number;

    TRAINING_HD int lines(const MatchJob& job) const { return number < 2 ? job.height : job.width; }
    TRAINING_HD int steps(const MatchJob& job) const { return number < 2 ? job.width : job.height; }
    TRAINING_HD void locate(const MatchJob& job, int line, int step, int& x, int& y) const {
        const int along = number % 2 == 1 ? steps(job) - 1 - step : step;
        x = number < 2 ? along : line;
        y = number < 2 ? line : along;
    }
};

}  // namespace midview::training
