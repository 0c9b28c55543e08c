// The pixel costs of one row of a strip, as the threads of the local matcher's kernel compute them.
//
// Each kind of cost is a struct of one form. A thread owns kPerWord consecutive disparities, whose costs share a word.
// `for_each(row, use)` calls `use(column, word)` for each column, unrolled so that the caller's sums stay in registers.
// A column outside the picture costs the same at every disparity, which leaves it out of the choice.
#pragma once

#include <cuda_fp16.h>

#include "stereo/local/search.hpp"

namespace midview::local {

inline constexpr int kStripColumns = 72;
inline constexpr int kFewestThreads = 64;
inline constexpr int kMostThreads = 128;

/// What a block searches.
struct Strip {
    int x;  ///< Of its first column, which may lie outside the picture.
    int first_disparity;
};

/// The pixels that a strip meets in one row, in shared memory. The left ones run rightwards from the first column's
/// match at the first disparity and the right ones leftwards from the last column's, so higher disparities lie later.
template <class Staged, int kPerWord>
struct alignas(16) StagedRow {
    Staged left[kStripColumns + (kPerWord == 1 ? kMostThreads : 0)];
    Staged right[kStripColumns + kPerWord * kMostThreads];
};

/// Truncated grey differences in the left eye's frame, two to a word.
struct PackedGreyCosts {
    static constexpr int kPerWord = 2;
    using Staged = std::uint16_t;
    using Row = StagedRow<Staged, kPerWord>;

    __device__ static const GreyPair& pair(const CostImages& images) { return images.grey; }
    /// A column outside the picture gets a level too far from every other to stay under any limit.
    __device__ static Staged stage_left(Grey pixel, bool inside) { return inside ? pixel : 1023; }

    __device__ PackedGreyCosts(const Search& search, Strip /*strip*/) : limits_(search.images.limit * 0x10001u) {}

    template <class Use>
    __device__ void for_each(const Row& row, Use use) const {
        const auto* left = reinterpret_cast<const __half2*>(row.left);
        const auto* right = reinterpret_cast<const unsigned*>(row.right) + threadIdx.x;
#pragma unroll
        for (int column = 0; column < kStripColumns; column += 2) {
            const unsigned* word = right + (kStripColumns - 2 - column) / 2;
            use(column, costs(__low2half2(left[column / 2]), __byte_perm(word[0], word[1], 0x5432)));
            use(column + 1, costs(__high2half2(left[column / 2]), word[0]));
        }
    }

private:
    /// Read as half floats, the bit patterns 0 to 2047 are evenly spaced, so this is exact. It takes two instructions
    /// off the integer pipe, where the absolute value and the clamp are free modifiers.
    __device__ unsigned costs(__half2 left, unsigned right) const {
        const __half2 difference = __hsub2(left, reinterpret_cast<const __half2&>(right));
        const __half2 likeness = __hsub2_sat(reinterpret_cast<const __half2&>(limits_), __habs2(difference));
        return limits_ - reinterpret_cast<const unsigned&>(likeness);
    }

    unsigned limits_;
};

/// Any cost: one to a word in any view's frame, or two in the left eye's.
template <Cost kCost, int kDisparities>
struct WordCosts {
    static constexpr int kPerWord = kDisparities;
    using Staged = unsigned;
    using Row = StagedRow<Staged, kPerWord>;

    __device__ static const auto& pair(const CostImages& images) {
        if constexpr (kCost == Cost::grey) {
            return images.grey;
        } else if constexpr (kCost == Cost::colour) {
            return reinterpret_cast<const EyePair<unsigned>&>(images.colour);
        } else {
            return images.census;
        }
    }
    __device__ static Staged stage_left(Staged pixel, bool /*inside*/) { return pixel; }

    __device__ WordCosts(const Search& search, Strip strip) : limit_(search.images.limit) {
        const View view = search.view;
        const int disparity = strip.first_disparity + kPerWord * threadIdx.x;
        left_ = kPerWord == 1 ? view.to_left(disparity) - view.to_left(strip.first_disparity) : 0;
        right_ = kPerWord == 1 ? view.to_right(strip.first_disparity) - view.to_right(disparity) : 2 * threadIdx.x;
        bool whole = true;
#pragma unroll
        for (int i = 0; i < kPerWord; ++i) {
            const int to_left = kCost == Cost::census ? view.to_left(disparity + i) : 0;
            const int to_right = kCost == Cost::census ? view.to_right(disparity + i) : 0;
            first_inside_[i] = -strip.x - min(0, min(to_left, to_right));
            end_inside_[i] = search.map.width - strip.x - max(0, max(to_left, to_right));
            whole = whole && first_inside_[i] <= 0 && end_inside_[i] >= kStripColumns;
        }
        at_edge_ = !__all_sync(~0u, whole);
    }

    template <class Use>
    __device__ void for_each(const Row& row, Use use) const {
        if (at_edge_) {
            for_each_column<true>(row, use);
        } else {
            for_each_column<false>(row, use);
        }
    }

private:
    template <bool kAtEdge, class Use>
    __device__ void for_each_column(const Row& row, Use use) const {
#pragma unroll
        for (int column = 0; column < kStripColumns; ++column) {
            unsigned word = 0;
#pragma unroll
            for (int i = 0; i < kPerWord; ++i) {
                const unsigned left = row.left[left_ + column];
                const unsigned right = row.right[right_ + kStripColumns - 1 - column + i];
                unsigned cost =
                    kCost == Cost::census ? census_distance(left, right) : min(__vsadu4(left, right), limit_);
                if (kAtEdge && (column < first_inside_[i] || column >= end_inside_[i])) cost = kNeutralCensusCost;
                word += cost << (16 * i);
            }
            use(column, word);
        }
    }

    unsigned limit_;
    /// Where this thread's pixels start in a staged row.
    int left_;
    int right_;
    /// The columns that lie in the picture; for census, along with both their matches.
    int first_inside_[kPerWord];
    int end_inside_[kPerWord];
    bool at_edge_;
};

}  // namespace midview::local
