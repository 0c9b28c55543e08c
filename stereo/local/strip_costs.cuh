// The pixel costs of a strip of columns, as the threads of the local matcher's kernel compute them.
//
// A thread owns kPerWord consecutive disparities, whose costs share a word: one in any view's frame, or two in the
// left eye's. Loops over the columns are unrolled, so that their sums stay in registers and their loads merge.
#pragma once

#include <cuda_fp16.h>

#include "core/warp.cuh"
#include "stereo/cost/cost_images.cuh"
#include "stereo/local/search.hpp"

namespace midview::local {

inline constexpr int kStripColumns = 72;

/// How a block shares out its disparities. A lone warp has more pixels to fetch for each thread, which would slow
/// wider blocks, so it is a form of its own.
template <int kDisparitiesPerWord, int kFewestWarps, int kMostWarps>
struct BlockForm {
    static constexpr int kPerWord = kDisparitiesPerWord;
    static constexpr int kFewestThreads = kFewestWarps * kWarpSize;
    static constexpr int kMostThreads = kMostWarps * kWarpSize;
    static constexpr int kMostDisparities = kMostThreads * kPerWord;
};
using LongSums = BlockForm<1, 2, 4>;
using ShortSums = BlockForm<2, 2, 4>;
using FewShortSums = BlockForm<2, 1, 1>;

/// What a block searches.
struct Strip {
    int x;  ///< Of its first column, which may lie outside the picture.
    int first_disparity;
};

template <Cost kCost, class Form>
class StripCosts {
    static constexpr int kPerWord = Form::kPerWord;
    static constexpr bool kAsHalves = kCost == Cost::grey && kPerWord == 2;
    using Staged = std::conditional_t<kAsHalves, std::uint16_t, unsigned>;
    static constexpr int kColumnLoads = ceil_div(kStripColumns, Form::kFewestThreads);
    static constexpr int kLeftLoads = kColumnLoads + (kPerWord == 1);
    static constexpr int kRightLoads = kColumnLoads + kPerWord;

public:
    /// The pixels that the strip meets in a row. The left ones run rightwards from the first column's match at the
    /// first disparity and the right ones leftwards from the last column's, so higher disparities lie later in both.
    struct alignas(16) Row {
        Staged left[Form::kMostThreads * kLeftLoads];
        Staged right[Form::kMostThreads * kRightLoads];
    };

    /// One thread's share of a Row, held in registers on its way to shared memory while other work hides the loads.
    struct Share {
        unsigned left[kLeftLoads];
        unsigned right[kRightLoads];

        __device__ void store(Row& row) const {
#pragma unroll
            for (int i = 0; i < kLeftLoads; ++i) row.left[threadIdx.x * kLeftLoads + i] = left[i];
#pragma unroll
            for (int i = 0; i < kRightLoads; ++i) row.right[threadIdx.x * kRightLoads + i] = right[i];
        }
    };

    __device__ StripCosts(const Search& search, Strip strip)
        : images_(search.images),
          left_x_(strip.x + search.view.to_left(strip.first_disparity)),
          right_x_(strip.x + search.view.to_right(strip.first_disparity) + kStripColumns - 1) {
        const int index = kPerWord * threadIdx.x;
        left_ = kPerWord == 2 ? 0 : strip.x + search.view.to_left(strip.first_disparity + index) - left_x_;
        right_ = index - left_;
    }

    __device__ Share fetch(int y) const {
        Share share;
#pragma unroll
        for (int i = 0; i < kLeftLoads; ++i)
            share.left[i] = load_pixel<kCost, Side::left>(images_, left_x_ + threadIdx.x * kLeftLoads + i, y);
#pragma unroll
        for (int i = 0; i < kRightLoads; ++i) {
            share.right[i] = load_pixel<kCost, Side::right>(images_, right_x_ - threadIdx.x * kRightLoads - i, y);
        }
        return share;
    }

    /// This thread's word. It takes no notice of the picture's edges.
    __device__ unsigned at(const Row& row, int column) const {
        const int back = kStripColumns - 1 - column;
        if constexpr (kAsHalves) {
            const __half2 left = reinterpret_cast<const __half2*>(row.left)[column / 2];
            const unsigned* right = reinterpret_cast<const unsigned*>(row.right) + threadIdx.x + back / 2;
            return column % 2 ? two_grey_costs(__high2half2(left), right[0])
                              : two_grey_costs(__low2half2(left), __byte_perm(right[0], right[1], 0x5432));
        } else {
            const unsigned left = row.left[left_ + column];
            const unsigned* right = row.right + right_ + back;
            return kPerWord == 1 ? cost(left, *right) : __byte_perm(cost(left, right[0]), cost(left, right[1]), 0x5410);
        }
    }

private:
    __device__ unsigned cost(unsigned left, unsigned right) const {
        return kCost == Cost::census ? census_distance(left, right) : min(__vsadu4(left, right), images_.limit);
    }

    /// Read as half floats, the bit patterns 0 to 2047 are evenly spaced, so this is exact. It takes two instructions
    /// off the integer pipe, where the absolute value and the clamp are free modifiers.
    __device__ unsigned two_grey_costs(__half2 left, unsigned right) const {
        const unsigned limits = images_.limit * 0x10001u;
        const __half2 difference = __hsub2(left, reinterpret_cast<const __half2&>(right));
        const __half2 likeness = __hsub2_sat(reinterpret_cast<const __half2&>(limits), __habs2(difference));
        return limits - reinterpret_cast<const unsigned&>(likeness);
    }

    const CostImages& images_;
    /// The columns that a Row starts from.
    int left_x_;
    int right_x_;
    /// Where this thread's pixels start in it.
    int left_;
    int right_;
};

/// The columns of a strip that lie outside the picture or, for census, whose matches at a thread's disparities do.
/// They are the same in every row, so their sums are replaced once a row rather than their costs tested one by one.
template <Cost kCost, int kPerWord>
class StripEdges {
public:
    __device__ StripEdges(const Search& search, Strip strip) {
        unsigned any = 0;
#pragma unroll
        for (int i = 0; i < kMasks; ++i) {
            const int disparity = strip.first_disparity + kPerWord * threadIdx.x + i;
            const int to_left = kCost == Cost::census ? search.view.to_left(disparity) : 0;
            const int to_right = kCost == Cost::census ? search.view.to_right(disparity) : 0;
            const int first = -strip.x - min(to_left, to_right);
            const int end = search.map.width - strip.x - max(to_left, to_right);
#pragma unroll
            for (int word = 0; word < kMaskWords; ++word) {
                outside_[i][word] = low_bits(first - 32 * word) | ~low_bits(end - 32 * word);
            }
            any |= first > 0 || end < kStripColumns;
        }
        any_ = __any_sync(~0u, any);
    }

    /// A column outside the picture then has the same sum at every disparity, which leaves it out of the choice.
    __device__ void make_neutral(unsigned* sums, unsigned column_weight) const {
        // The next step takes a true cost from a replaced sum of three rows or more, and must not borrow from its mate.
        static_assert(3 * kNeutralCensusCost >= kCensusBits);
        if (!any_) return;
        const unsigned neutral = kCost == Cost::census ? kNeutralCensusCost * column_weight : 0;
#pragma unroll
        for (int column = 0; column < kStripColumns; ++column) {
#pragma unroll
            for (int i = 0; i < kMasks; ++i) {
                if (!(outside_[i][column / 32] >> column % 32 & 1)) continue;
                sums[column] = kMasks == 1 ? neutral : __byte_perm(sums[column], neutral, i ? 0x5410 : 0x3254);
            }
        }
    }

private:
    static constexpr int kMasks = kCost == Cost::census ? kPerWord : 1;
    static constexpr int kMaskWords = ceil_div(kStripColumns, 32);

    __device__ static unsigned low_bits(int count) {
        return __funnelshift_lc(~0u, 0, max(count, 0));
    }

    unsigned outside_[kMasks][kMaskWords];
    bool any_;
};

}  // namespace midview::local
