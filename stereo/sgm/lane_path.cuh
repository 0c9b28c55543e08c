// SGM paths in the registers of a warp. A group of G lanes follows one path, and each lane owns V consecutive labels,
// with two 16-bit costs in a register. One instruction then handles two labels.
#pragma once

#include <cuda_fp16.h>

#include <cstdint>

#include "core/portable.hpp"
#include "core/warp.cuh"

namespace midview::sgm {

using Word = std::uint32_t;

/// Multiplying a 16-bit value by this puts it in both halves of a word.
inline constexpr Word kBothHalves = 0x10001;

/// Registers hold a path's costs plus this bias, and less than 0x8800 in all. Read as half-precision floats, such
/// values are negative and evenly spaced, so cards without 16-bit integer minima can use their floating-point units.
inline constexpr Word kBias = 0x8100 * kBothHalves;

/// Returns the minimum of two pairs of biased costs. In `b` alone, 0xffff may stand for infinity.
__device__ __forceinline__ Word min_costs(Word a, Word b) {
#if __CUDA_ARCH__ >= 900
    return __vminu2(a, b);
#else
    const auto first = reinterpret_cast<const __half2&>(a), second = reinterpret_cast<const __half2&>(b);
#if __CUDA_ARCH__ >= 800
    const __half2 least = __hmax2(first, second);
#else
    const __half2 least = __hadd2(first, __hsub2_sat(second, first));
#endif
    return reinterpret_cast<const Word&>(least);
#endif
}

__device__ __forceinline__ Word min_costs(Word a, Word b, Word c) {
#if __CUDA_ARCH__ >= 900
    return __vimin3_u16x2(a, b, c);
#else
    return min_costs(min_costs(a, b), c);
#endif
}

/// Returns min_costs(a + penalty, b).
__device__ __forceinline__ Word add_and_min_costs(Word a, Word penalty, Word b) {
#if __CUDA_ARCH__ >= 900
    return __viaddmin_u16x2(a, penalty, b);
#else
    return min_costs(a + penalty, b);
#endif
}

/// Permutes bytes. It is written in PTX because __byte_perm drops the selector bits that replicate a byte's sign.
__device__ __forceinline__ Word permute(Word a, Word b, Word selector) {
    asm("prmt.b32 %0, %0, %1, %2;" : "+r"(a) : "r"(b), "r"(selector));
    return a;
}

/// Returns high * 65536 + low by one multiply-add, which runs beside the busy integer pipe. The compiler would use a
/// shift and an add.
__device__ __forceinline__ Word join_halves(Word high, Word low) {
    asm("mad.lo.u32 %0, %1, 65536, %0;" : "+r"(low) : "r"(high));
    return low;
}

/// A lane's costs as they are stored, one byte each.
template <int V>
struct alignas(round_up(V, 4) & -round_up(V, 4)) PackedCosts {
    static constexpr int kWords = ceil_div(V, 4);
    Word word[kWords];
};

/// A lane's costs in registers. Register r holds the lane's labels r and r + V/2, so all but two of a label's
/// neighbours are whole registers and need no shifting.
template <int V>
struct alignas(2 * (V & -V)) LaneCosts {
    static constexpr int kPairs = V / 2;
    Word pair[kPairs];

    /// Returns a label's index when the costs of all lanes are stored in order and read as 16-bit values.
    __device__ static unsigned half_index(unsigned label) {
        return label / V * V + label % kPairs * 2 + label / kPairs % 2;
    }

    __device__ __forceinline__ PackedCosts<V> pack() const {
        PackedCosts<V> packed;
        MIDVIEW_UNROLL
        for (int w = 0; w < V / 4; ++w) packed.word[w] = pair[2 * w] + pair[2 * w + 1] * 256;
        if constexpr (kPairs % 2 == 1) packed.word[V / 4] = pair[kPairs - 1];
        return packed;
    }

    __device__ __forceinline__ void add(const PackedCosts<V>& packed) {
        MIDVIEW_UNROLL
        for (int w = 0; w < V / 4; ++w) {
            const Word odd_bytes = __byte_perm(packed.word[w], 0, 0x4341);
            pair[2 * w] += packed.word[w] - odd_bytes * 256;
            pair[2 * w + 1] += odd_bytes;
        }
        if constexpr (kPairs % 2 == 1) pair[kPairs - 1] += packed.word[V / 4] & 0x00ff00ff;
    }

    /// Returns the least of these biased costs in each half of the registers.
    __device__ __forceinline__ Word least_of_halves() const {
        Word least = kPairs % 2 == 1 ? pair[0] : min_costs(pair[0], pair[1]);
        MIDVIEW_UNROLL
        for (int r = 2 - kPairs % 2; r < kPairs; r += 2) least = min_costs(least, pair[r], pair[r + 1]);
        return least;
    }
};

/// The state of a path. A step omits the usual subtraction of the minimum, so the path must be rebased at least every
/// 32 steps. All lanes of the warp must advance together.
template <int G, int V>
class LanePath {
public:
    /// Resumes a path from a checkpoint. A checkpoint of zeros starts a new path.
    __device__ __forceinline__ explicit LanePath(const PackedCosts<V>& saved = {}) {
        MIDVIEW_UNROLL
        for (int r = 0; r < kPairs; ++r) costs_.pair[r] = kBias;
        costs_.add(saved);
    }

    /// Returns the path's costs plus the offset that advance() last returned.
    __device__ __forceinline__ const LaneCosts<V>& costs() const { return costs_; }

    /// Subtracts the minimum from the costs, and returns them as a checkpoint.
    __device__ __forceinline__ PackedCosts<V> rebase() {
        LaneCosts<V> relative;
        MIDVIEW_UNROLL
        for (int r = 0; r < kPairs; ++r) {
            relative.pair[r] = costs_.pair[r] - least_;
            costs_.pair[r] = relative.pair[r] + kBias;
        }
        least_ = kBias;
        return relative.pack();
    }

    /// Advances by one pixel, and returns the offset of costs(). `extra` is P2 - P1. It and `p1` fill both halves of
    /// their words.
    __device__ __forceinline__ Word advance(const LaneCosts<V>& match, Word p1, Word extra) {
        const Word offset = least_;
        replay(match, p1, offset + extra);
        least_ = group_min(costs_.least_of_halves());
        return offset;
    }

    /// Repeats a step whose offset is known, which spares the search for the minimum. `ceiling` is that offset plus
    /// P2 - P1. Only further replays may follow.
    __device__ __forceinline__ void replay(const LaneCosts<V>& match, Word p1, Word ceiling) {
        const int lane = threadIdx.x % G;
        const Word first = costs_.pair[0];
        const Word last = costs_.pair[kPairs - 1];
        // Past each end of the range, the permute replicates the bias's top bit, which makes an infinite neighbour.
        Word below = permute(__shfl_up_sync(kAllLanes, last, 1), last, lane == 0 ? 0x54bb : 0x5432);
        const Word top = permute(first, __shfl_down_sync(kAllLanes, first, 1), lane == G - 1 ? 0xbb32 : 0x5432);
        MIDVIEW_UNROLL
        for (int r = 0; r < kPairs; ++r) {
            const Word same = costs_.pair[r];
            const Word other = min_costs(ceiling, below, r + 1 < kPairs ? costs_.pair[r + 1] : top);
            costs_.pair[r] = add_and_min_costs(other, p1, same) + match.pair[r];
            below = same;
        }
    }

private:
    static constexpr int kPairs = V / 2;

    /// Returns the minimum over the group's lanes and over both halves, in both halves.
    __device__ __forceinline__ static Word group_min(Word halves) {
#if __CUDA_ARCH__ >= 800
        if constexpr (2 * G == kWarpSize) {
            // A reduction spans the warp, so there is one for each group, with the other group's values raised.
            const bool second = threadIdx.x >= G;
            const auto high_half_min = [&](Word raise) {
                return warp_min(__viaddmin_u32(halves, raise, join_halves(halves, raise)));
            };
            const Word raise = second * 0x40000000u;
            return __byte_perm(high_half_min(raise), high_half_min(raise ^ 0x40000000u), second ? 0x7676 : 0x3232);
        }
#endif
        Word value = min_costs(halves, __byte_perm(halves, 0, 0x1032));
        if constexpr (G == kWarpSize) {
            return warp_min(value);
        } else {
            MIDVIEW_UNROLL
            for (int lanes = 1; lanes < G; lanes *= 2) value = min(value, __shfl_xor_sync(kAllLanes, value, lanes));
            return value;
        }
    }

    LaneCosts<V> costs_;
    Word least_ = kBias;  ///< The minimum over all labels, in both halves.
};

}  // namespace midview::sgm
