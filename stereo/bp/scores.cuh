// A pixel's scores, one for each label, as a group of neighbouring lanes holds them.
#pragma once

#include <cuda_fp16.h>

#include "core/warp.cuh"
#include "stereo/bp/kernels.hpp"

namespace midview::bp {

/// The same 16 bits in both halves of a word.
MIDVIEW_HD constexpr unsigned twice(int value) {
    return (unsigned(value) & 0xffff) * 0x10001u;
}

/// As many lanes as a pixel's labels need, which is not always a power of two. A warp holds as many whole groups as
/// fit, and its spare lanes must leave the kernel at once.
class LaneGroup {
public:
    MIDVIEW_HD static constexpr int per_warp(int lanes) { return kWarpSize / lanes; }

    __device__ explicit LaneGroup(int size) : lanes(size) {
        const int in_warp = threadIdx.x % kWarpSize;
        lane = in_warp % lanes;
        index = threadIdx.x / kWarpSize * per_warp(lanes) + in_warp / lanes;
        spare = in_warp / lanes == per_warp(lanes);
        for (int step = kSteps - 1, first = in_warp - lane; step >= 0; --step) {
            ring_ = ring_ << kSteps | (first + (lane + (1 << step)) % lanes);
        }
    }

    /// Calls `merge(other)`, where `other(value)` gives some other lane's value, until each lane has heard from all.
    /// It may hear from one twice, which does a maximum no harm.
    template <class Merge>
    __device__ void all_to_all(Merge merge) const {
#pragma unroll
        for (int step = 0; step < kSteps; ++step) {
            if (step == 3 && lanes <= 8) return;
            merge([&](unsigned value) { return __shfl_sync(kAllLanes, value, ring_ >> kSteps * step); });
        }
    }

    __device__ unsigned from_lane(int source, unsigned value) const {
        return __shfl_sync(kAllLanes, value, threadIdx.x - lane + source);
    }

    int lanes;
    int lane;
    int index;  ///< Of the group in its block.
    bool spare;

private:
    static constexpr int kSteps = 5;  ///< And the bits of a lane's number, which are all that a shuffle reads.
    unsigned ring_ = 0;               ///< The lanes 1, 2, 4, 8 and 16 places further round the group.
};

/// A lane's share as it is stored, in bytes.
template <int kWords>
struct alignas(16) Packed {
    unsigned word[kWords / 2];
};

/// A lane's share: two runs of kWords consecutive labels, the first in the words' low halves and the next in their
/// high halves. Scores stay below 2048.
template <int kWords>
struct Scores {
    static constexpr int kLabels = 2 * kWords;
    unsigned word[kWords];

    Scores() = default;

    /// Half of this work is a multiplication, to spare the pipe that maxima and permutes share.
    __device__ explicit Scores(const Packed<kWords>& packed) {
#pragma unroll
        for (int i = 0; i < kWords / 2; ++i) {
            word[2 * i + 1] = __byte_perm(packed.word[i], 0, 0x4341);
            word[2 * i] = packed.word[i] - 256 * word[2 * i + 1];
        }
    }

    __device__ Packed<kWords> packed() const {
        Packed<kWords> result;
#pragma unroll
        for (int i = 0; i < kWords / 2; ++i) result.word[i] = word[2 * i] + 256 * word[2 * i + 1];
        return result;
    }

    __device__ Scores operator+(const Scores& other) const {
        Scores result;
#pragma unroll
        for (int i = 0; i < kWords; ++i) result.word[i] = word[i] + other.word[i];
        return result;
    }

    /// Each run's highest.
    __device__ unsigned highest() const {
        unsigned result = __vmaxu2(word[0], word[1]);
#pragma unroll
        for (int i = 2; i < kWords; i += 2) result = __vimax3_u16x2(result, word[i], word[i + 1]);
        return result;
    }

    /// Subtracts a half float, and stops at zero. Read as half floats, the bit patterns 0 to 2047 are evenly spaced.
    __device__ void lower_by(__half2 amount) {
#pragma unroll
        for (int i = 0; i < kWords; ++i) {
            const __half2 lowered = __hsub2_sat(reinterpret_cast<const __half2&>(word[i]), amount);
            word[i] = reinterpret_cast<const unsigned&>(lowered);
        }
    }
};

/// What `lower_by` takes to bring each of the two scores in `highest` to `ceiling`.
__device__ inline __half2 excess_over(unsigned highest, int ceiling) {
    const unsigned ceilings = twice(ceiling);
    return __hsub2(reinterpret_cast<const __half2&>(highest), reinterpret_cast<const __half2&>(ceilings));
}

/// This lane's share of a pixel's data, or of the message that it sends in a direction.
template <int kWords>
__device__ Packed<kWords>& share_of(const Volume& volume, const LaneGroup& group, int x, int y, int direction = 0) {
    return reinterpret_cast<Packed<kWords>*>(volume.at(x, y))[unsigned(direction * group.lanes + group.lane)];
}

}  // namespace midview::bp
