// The candidate surfaces for a pixel of a view: those that were splatted onto it or near it.
#pragma once

#include "render/splat.hpp"

namespace midview {

struct Candidate {
    int seed = 0;  ///< The disparity of the candidate's first vote, which later votes are compared with.
    int votes = 0;
    int offsets = 0;  ///< The votes' offsets from the seed, summed.

    MIDVIEW_HD bool holds(int disparity) const { return glsl::abs(disparity - seed) <= kSurfaceStep; }
    MIDVIEW_HD float disparity() const { return float(seed) + float(offsets) / float(glsl::max(votes, 1)); }
};

/// A short list of candidates. Every index is known at compile time, so that on the GPU the list stays in registers.
template <int kCapacity>
class Candidates {
public:
    MIDVIEW_HD int count() const { return count_; }
    MIDVIEW_HD int total_votes() const { return total_votes_; }

    /// Adds votes for a disparity. A new surface is dropped if the list is full.
    MIDVIEW_HD void vote(int disparity, int votes) {
        total_votes_ += votes;
        MIDVIEW_UNROLL
        for (int i = 0; i < kCapacity; ++i) {
            Candidate& candidate = all_[i];
            if (i == count_) {
                candidate.seed = disparity;
                ++count_;
            }
            if (candidate.holds(disparity)) {
                candidate.votes += votes;
                candidate.offsets += votes * (disparity - candidate.seed);
                return;
            }
        }
    }

    MIDVIEW_HD Candidate take_first() {
        const Candidate first = all_[0];
        MIDVIEW_UNROLL
        for (int i = 1; i < kCapacity; ++i) all_[i - 1] = all_[i];
        --count_;
        return first;
    }

private:
    Candidate all_[kCapacity];
    int count_ = 0;
    int total_votes_ = 0;
};

inline constexpr int kOwnVotes = 32;

/// Collects the votes of a pixel and of `kPairs` pairs of neighbours. The two of a pair lie on opposite sides, so that
/// on a slanted surface the mean stays the pixel's own. Any leading subset of the pairs covers both near and far, and
/// votes fall with the square root of the distance.
template <int kPairs, int kCapacity>
MIDVIEW_HD void collect_votes(Candidates<kCapacity>& candidates, ImageView<const SplatPair> window, int x, int y) {
    struct Neighbour {
        int x, y, votes;
    };
    constexpr Neighbour kNeighbours[] = {{2, 0, 12},  {-5, 13, 4}, {-1, 2, 10},  {3, 3, 8},  {7, -2, 6},
                                         {23, 7, 3},  {0, 1, 14},  {4, -2, 8},   {2, 6, 6},  {9, 7, 5},
                                         {13, -5, 4}, {11, 17, 4}, {-22, 18, 3}, {10, 38, 3}};
    const auto add_votes = [&](SplatPair splats, int votes) {
        if (!splats.left.empty()) candidates.vote(splats.left.disparity(), votes);
        if (!splats.right.empty()) candidates.vote(splats.right.disparity(), votes);
    };
    add_votes(window(x, y), kOwnVotes);
    MIDVIEW_UNROLL
    for (int i = 0; i < kPairs; ++i) {
        const Neighbour neighbour = kNeighbours[i];
        add_votes(window.clamped(x - neighbour.x, y - neighbour.y), neighbour.votes);
        add_votes(window.clamped(x + neighbour.x, y + neighbour.y), neighbour.votes);
    }
}

}  // namespace midview
