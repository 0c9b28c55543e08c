// The CUDA steps of belief propagation.
//
// Their volumes hold scores, which are a constant less the costs, because then the cut-off of a message is a clamp at
// zero, which half-float instructions give for nothing. The order of a pixel's bytes is that of scores.cuh.
#pragma once

#include "stereo/bp/problem.hpp"

namespace midview::bp {

/// A pixel's labels are dealt to up to a warp's lanes, each of which holds this many words of two.
inline constexpr int kFewWords = 8;
inline constexpr int kManyWords = 16;

constexpr int words_per_lane(int labels) {
    return labels <= 32 * 2 * kFewWords ? kFewWords : kManyWords;
}

constexpr int padded_labels(int labels) {
    return round_up(labels, 2 * words_per_lane(labels));
}

/// Fills level 0 or 1 from the pictures.
void score_pixels(const Device& device, const Problem& problem, int level, const Volume& data);
/// Fills a higher level from the one below.
void coarsen(const Device& device, const Volume& fine, const Volume& coarse);

/// Some consecutive iterations on one level.
struct Sweep {
    Volume data;
    Volume source;  ///< The messages to start from: the level's own, its parent's, or none.
    Volume target;  ///< Takes the messages of the last two iterations. Without bytes, the map is made instead.
    int first_iteration;
    int iterations;  ///< One, if the source is the target.
};

/// Whether one sweep can run all of a level's iterations to advantage. One iteration is always possible.
bool can_fuse(const Device& device, int labels, int iterations);
void run_sweep(const Device& device, const Problem& problem, const Sweep& sweep);

}  // namespace midview::bp
