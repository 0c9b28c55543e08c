// One SGM path, held by a warp. Each lane owns V consecutive labels, two 16-bit costs a register, so that one DPX
// instruction does two labels and the minimum over all labels is one warp reduction.
#pragma once

#include <cstdint>

#include "core/portable.hpp"
#include "core/warp.cuh"

namespace midview::sgm {

using Word = std::uint32_t;

/// Times a 16-bit value: that value in both halves of a word.
inline constexpr Word kBothHalves = 0x10001;

/// In PTX, because __byte_perm drops the selector bits that replicate a byte's sign.
__device__ __forceinline__ Word permute(Word a, Word b, Word selector) {
    asm("prmt.b32 %0, %0, %1, %2;" : "+r"(a) : "r"(b), "r"(selector));
    return a;
}

/// high * 65536 + low, as one multiply-add, which runs beside the busy integer pipe. The compiler would shift and add.
__device__ __forceinline__ Word join_halves(Word high, Word low) {
    asm("mad.lo.u32 %0, %1, 65536, %0;" : "+r"(low) : "r"(high));
    return low;
}

/// A lane's costs, each below 256, as they are stored.
template <int V>
struct alignas(V) PackedCosts {
    Word word[V / 4];
};

/// Register r holds the lane's labels r and r + V/2. So all but two of the neighbours d - 1 and d + 1 are whole
/// registers, with no shifting.
template <int V>
struct alignas(2 * V) LaneCosts {
    static constexpr int kPairs = V / 2;
    Word pair[kPairs];

    /// The place of a label among the 16-bit halves of all lanes' costs in a row.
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

/// The costs run on without the usual subtraction of their minimum, and must be rebased every few steps. They keep
/// their top bit set, so that a sign-replicating permute makes the infinite neighbour past each end of the range.
template <int V>
class LanePath {
public:
    /// From a checkpoint; zeros start a new path.
    __device__ __forceinline__ explicit LanePath(const PackedCosts<V>& saved = {}) {
        MIDVIEW_UNROLL
        for (int r = 0; r < kPairs; ++r) costs_.pair[r] = kBase;
        costs_.add(saved);
    }

    /// Less the offset that advance() returned, these are the path's true costs.
    __device__ __forceinline__ const LaneCosts<V>& costs() const { return costs_; }

    /// Returns the state as a checkpoint.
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

    /// Moves on by one pixel, and returns the offset. `p1` and `extra`, which is P2 - P1, are in both halves.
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
    Word least_ = kBase;  ///< Over all labels, in both halves.
};

}  // namespace midview::sgm
