// The matching costs of a strip of columns, as the threads of the local matcher's CUDA kernel compute them.
//
// A thread owns kPerWord consecutive disparities, whose costs share a 32-bit word. kPerWord is 1 in general, and can be
// 2 in the left eye's frame. Loops over the columns are unrolled, so that their sums stay in registers and their loads
// merge.
#pragma once

#include <cuda_fp16.h>

#include "core/warp.cuh"
#include "stereo/local/search.hpp"

namespace midview::local {

inline constexpr int kStripColumns = 72;

/// How a block divides its disparities among its threads. A block of one warp has a shape of its own, because each of
/// its threads must fetch more pixels, and that code would slow wider blocks.
template <int kDisparitiesPerWord, int kMinWarps, int kMaxWarps>
struct BlockShape {
    static constexpr int kPerWord = kDisparitiesPerWord;
    static constexpr int kMinThreads = kMinWarps * kWarpSize;
    static constexpr int kMaxThreads = kMaxWarps * kWarpSize;
    static constexpr int kMaxDisparities = kMaxThreads * kPerWord;
};
using Sums32 = BlockShape<1, 2, 4>;
using Sums16 = BlockShape<2, 2, 4>;
using Sums16OneWarp = BlockShape<2, 1, 1>;

/// The columns and disparities that a block searches.
struct Strip {
    int x;  ///< The first column, which may lie outside the picture.
    int first_disparity;
};

template <Cost kCost, class Block>
class StripCosts {
    static constexpr int kPerWord = Block::kPerWord;
    static constexpr bool kAsHalves = kCost == Cost::grey && kPerWord == 2;
    using Staged = std::conditional_t<kAsHalves, std::uint16_t, unsigned>;
    static constexpr int kColumnLoads = ceil_div(kStripColumns, Block::kMinThreads);
    static constexpr int kLeftLoads = kColumnLoads + (kPerWord == 1);
    static constexpr int kRightLoads = kColumnLoads + kPerWord;

public:
    /// The pixels of one row that the strip's matches read, in shared memory. The left pixels run rightwards from the
    /// first column's match at the first disparity. The right pixels run leftwards from the last column's match. Higher
    /// disparities therefore lie later in both arrays.
    struct alignas(16) Row {
        Staged left[Block::kMaxThreads * kLeftLoads];
        Staged right[Block::kMaxThreads * kRightLoads];
    };

    /// One thread's part of a Row. It waits in registers on its way to shared memory, while other work hides the
    /// latency of the loads.
    struct RowPart {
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

    __device__ RowPart fetch(int y) const {
        RowPart part;
#pragma unroll
        for (int i = 0; i < kLeftLoads; ++i)
            part.left[i] = load_pixel<kCost, Side::left>(images_, left_x_ + threadIdx.x * kLeftLoads + i, y);
#pragma unroll
        for (int i = 0; i < kRightLoads; ++i) {
            part.right[i] = load_pixel<kCost, Side::right>(images_, right_x_ - threadIdx.x * kRightLoads - i, y);
        }
        return part;
    }

    /// Returns the costs of this thread's disparities at a column. StripEdges corrects for the picture's edges later.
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

    /// Returns two truncated absolute differences, computed as half floats. That is exact, because the bit patterns 0
    /// to 2047 are evenly spaced as half floats. It moves two instructions from the integer pipe to the float pipe,
    /// where the absolute value and the clamp are free modifiers.
    __device__ unsigned two_grey_costs(__half2 left, unsigned right) const {
        const unsigned limits = images_.limit * 0x10001u;
        const __half2 difference = __hsub2(left, reinterpret_cast<const __half2&>(right));
        const __half2 headroom = __hsub2_sat(reinterpret_cast<const __half2&>(limits), __habs2(difference));
        return limits - reinterpret_cast<const unsigned&>(headroom);
    }

    const CostImages& images_;
    /// The picture columns at which a Row's two arrays start.
    int left_x_;
    int right_x_;
    /// The indices at which this thread's pixels start in those arrays.
    int left_;
    int right_;
};

/// Marks the columns of a strip that lie outside the picture or, for census, whose matches at the thread's disparities
/// do. These columns are the same in every row, so replacing their sums once a row is cheaper than testing each cost.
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

    /// Replaces the sums of the marked columns. A column outside the picture gets the same sum at every disparity, so
    /// it does not affect the winner.
    __device__ void make_neutral(unsigned* sums, unsigned column_weight) const {
        // The next step subtracts a true cost from a replaced sum, which covers three rows or more. That subtraction
        // must not borrow from the other half of the word.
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
