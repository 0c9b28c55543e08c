// The candidate surfaces for a pixel of a view: those that were splatted onto it or near it.
#pragma once

#include "render/rules/lanes.hpp"
#include "render/splat.hpp"

namespace midview::rules {

using namespace lanes;

/// The disparities that each eye has splatted onto a pixel, or kUnknownDisparity.
struct SplattedDisparities {
    Ints left;
    Ints right;

    MIDVIEW_HD static SplattedDisparities at(const SplatPair* row, Ints x) {
        SplatPair splats[kLanes];
        for (int lane = 0; lane < kLanes; ++lane) splats[lane] = row[in_lane(x, lane)];
        const auto disparity = [](Ints bits) { return (bits >> 16 & 0xffff) + int(kUnknownDisparity); };
        return {disparity(from_lanes([&](int lane) { return int(splats[lane].left.bits); })),
                disparity(from_lanes([&](int lane) { return int(splats[lane].right.bits); }))};
    }

    MIDVIEW_HD Ints front() const { return greatest(left, right); }

    /// Returns whether every eye that has weight at this position has splatted the front surface. At an eye or beyond
    /// it, the other eye splats nothing.
    MIDVIEW_HD Mask visible_from(float position) const {
        const Mask splatted = front() != int(kUnknownDisparity);
        if (position <= 0 || position >= 1) return splatted;
        return splatted & within(left - right, -2 * kSurfaceStep, 2 * kSurfaceStep);
    }
};

struct Candidate {
    Ints seed{};  ///< The disparity of the candidate's first vote, which later votes are compared with.
    Ints votes{};
    Ints offsets{};  ///< The votes' offsets from the seed, summed.

    MIDVIEW_HD Mask exists() const { return votes > 0; }
    MIDVIEW_HD Mask holds(Ints disparity) const { return within(disparity - seed, -kSurfaceStep, kSurfaceStep); }
    /// Returns the mean of the votes. The quarter keeps it off a tie, where the quotient's error would decide.
    MIDVIEW_HD Ints disparity() const {
        return seed + rounded(fast_divide(to_real(offsets) + 0.25f, to_real(greatest(votes, in_all_lanes(1)))));
    }
};

/// A short list of candidates. Every index is known at compile time, so that on the GPU the list stays in registers.
template <int kCapacity>
class Candidates {
public:
    MIDVIEW_HD const Candidate& first() const { return all_[0]; }
    MIDVIEW_HD Mask has_several() const { return all_[1].exists(); }
    MIDVIEW_HD Ints total_votes() const { return total_votes_; }

    /// Adds votes for a disparity, unless that is unknown. A new surface is dropped if the list is full.
    MIDVIEW_HD void vote(Ints disparity, int votes) {
        Ints left_over = disparity != int(kUnknownDisparity) ? in_all_lanes(votes) : Ints{};
        total_votes_ += left_over;
        MIDVIEW_UNROLL
        for (int i = 0; i < kCapacity; ++i) {
            // The CPU would lose more by mispredicting this test than it saves on the first few candidates.
            if ((kLanes == 1 || i >= 3) && !any(left_over > 0)) return;
            Candidate& candidate = all_[i];
            candidate.seed = candidate.exists() ? candidate.seed : disparity;
            const Ints taken = candidate.holds(disparity) ? left_over : Ints{};
            candidate.votes += taken;
            candidate.offsets += taken * (disparity - candidate.seed);
            left_over -= taken;
        }
    }

    MIDVIEW_HD Candidate take_first() {
        const Candidate taken = all_[0];
        MIDVIEW_UNROLL
        for (int i = 1; i < kCapacity; ++i) all_[i - 1] = all_[i];
        all_[kCapacity - 1].votes = Ints{};
        return taken;
    }

private:
    Candidate all_[kCapacity];
    Ints total_votes_{};
};

inline constexpr int kOwnVotes = 32;

/// Collects the votes of `kPairs` pairs of a pixel's neighbours. The two of a pair lie on opposite sides, so that on a
/// slanted surface the mean stays the pixel's own. Any leading subset of the pairs covers both near and far, and votes
/// fall with the square root of the distance.
template <int kPairs, int kCapacity>
MIDVIEW_HD void collect_votes(Candidates<kCapacity>& candidates, ImageView<const SplatPair> window, Ints x, int y) {
    struct Neighbour {
        int x, y, votes;
    };
    constexpr Neighbour kNeighbours[] = {{2, 0, 12},  {-5, 13, 4}, {-1, 2, 10},  {3, 3, 8},  {7, -2, 6},
                                         {23, 7, 3},  {0, 1, 14},  {4, -2, 8},   {2, 6, 6},  {9, 7, 5},
                                         {13, -5, 4}, {11, 17, 4}, {-22, 18, 3}, {10, 38, 3}};
    const auto add_votes = [&](int dx, int dy, int votes) {
        const SplatPair* row = window.row(clamp_index(y + dy, window.height));
        const auto splats = SplattedDisparities::at(row, clamped(x + dx, 0, window.width - 1));
        candidates.vote(splats.left, votes);
        candidates.vote(splats.right, votes);
    };
    MIDVIEW_UNROLL
    for (int i = 0; i < kPairs; ++i) {
        const Neighbour neighbour = kNeighbours[i];
        add_votes(-neighbour.x, -neighbour.y, neighbour.votes);
        add_votes(neighbour.x, neighbour.y, neighbour.votes);
    }
}

}  // namespace midview::rules
