// One SGM path in the registers of a warp. Each lane owns V consecutive labels, with two 16-bit costs in a register.
// One DPX instruction then handles two labels, and the minimum over all labels is one warp reduction.
#pragma once

#include <cstdint>

#include "core/portable.hpp"
#include "core/warp.cuh"

namespace midview::sgm {

using Word = std::uint32_t;

/// Multiplying a 16-bit value by this puts it in both halves of a word.
inline constexpr Word kBothHalves = 0x10001;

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
struct alignas(V) PackedCosts {
    Word word[V / 4];
};

/// A lane's costs in registers. Register r holds the lane's labels r and r + V/2, so all but two of the neighbours d -
/// 1 and d + 1 are whole registers and need no shifting.
template <int V>
struct alignas(2 * V) LaneCosts {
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
        return packed;
    }

    __device__ __forceinline__ void add(const PackedCosts<V>& packed) {
        MIDVIEW_UNROLL
        for (int w = 0; w < V / 4; ++w) {
            const Word odd_bytes = __byte_perm(packed.word[w], 0, 0x4341);
            pair[2 * w] += packed.word[w] - odd_bytes * 256;
            pair[2 * w + 1] += odd_bytes;
        }
    }
};

/// The state of a path. A step omits the usual subtraction of the minimum, so the path must be rebased every few steps.
/// The costs keep their top bit set, so that a sign-replicating permute makes an infinite neighbour past each end of
/// the range.
template <int V>
class LanePath {
public:
    /// Resumes a path from a checkpoint. A checkpoint of zeros starts a new path.
    __device__ __forceinline__ explicit LanePath(const PackedCosts<V>& saved = {}) {
        MIDVIEW_UNROLL
        for (int r = 0; r < kPairs; ++r) costs_.pair[r] = kBase;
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
            costs_.pair[r] = relative.pair[r] + kBase;
        }
        least_ = kBase;
        return relative.pack();
    }

    /// Advances by one pixel, and returns the offset of costs(). `extra` is P2 - P1. It and `p1` fill both halves of
    /// their words.
    __device__ __forceinline__ Word advance(const LaneCosts<V>& match, Word p1, Word extra) {
        const Word offset = least_;
        const Word ceiling = least_ + extra;
        const Word first = costs_.pair[0];
        const Word last = costs_.pair[kPairs - 1];
        Word below = permute(__shfl_up_sync(kAllLanes, last, 1), last, threadIdx.x == 0 ? 0x54bb : 0x5432);
        const Word top = permute(first, __shfl_down_sync(kAllLanes, first, 1), threadIdx.x == 31 ? 0xbb32 : 0x5432);
        Word lowest = 0;
        MIDVIEW_UNROLL
        for (int r = 0; r < kPairs; ++r) {
            const Word same = costs_.pair[r];
            const Word other = __vimin3_u16x2(below, r + 1 < kPairs ? costs_.pair[r + 1] : top, ceiling);
            costs_.pair[r] = __viaddmin_u16x2(other, p1, same) + match.pair[r];
            lowest = r == 0 ? costs_.pair[r] : __vminu2(lowest, costs_.pair[r]);
            below = same;
        }
        least_ = warp_min(__vminu2(lowest, __byte_perm(lowest, 0, 0x1032)));
        return offset;
    }

private:
    static constexpr int kPairs = V / 2;
    static constexpr Word kBase = 0x8000 * kBothHalves;

    LaneCosts<V> costs_;
    Word least_ = kBase;  ///< The minimum over all labels, in both halves.
};

}  // namespace midview::sgm
