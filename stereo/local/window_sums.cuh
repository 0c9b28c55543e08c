// One row of window sums in shared memory: written by a thread for each word of disparities, then read by a thread
// for each pixel, which so finds its winner and the sums beside it without a word to another thread.
#pragma once

#include "core/warp.cuh"
#include "stereo/local/strip_costs.cuh"

namespace midview::local {

inline constexpr int kMostStripPixels = 64;

/// The pixels of a strip whose windows lie wholly within its columns.
MIDVIEW_HD constexpr int strip_pixels(int radius) {
    return kStripColumns - 2 * radius < kMostStripPixels ? kStripColumns - 2 * radius : kMostStripPixels;
}

/// What one warp writes. The padding spreads the readers' 16-byte loads over all banks.
struct alignas(16) SumPanel {
    unsigned words[kMostStripPixels][kWarpSize + 4];
};

/// Slides the window along the column sums. They are registers, which only constants can index, so each radius has
/// its own copy of this short pass while the rest of the kernel is shared. `start` is added to every sum.
template <WindowShape kShape, int kRadius = 1>
__device__ __forceinline__ void sum_across(int radius, const unsigned* columns, unsigned start, SumPanel& panel) {
    if constexpr (kRadius < kMaxWindowSide / 2) {
        if (radius > kRadius) return sum_across<kShape, kRadius + 1>(radius, columns, start, panel);
    }
    const auto column = [&](int index) { return index < 0 ? 0 : columns[index]; };
    unsigned sum = start;
    unsigned slope = 0;
#pragma unroll
    for (int last = 0; last < strip_pixels(kRadius) + 2 * kRadius; ++last) {
        if constexpr (kShape == WindowShape::box) {
            sum += column(last) - column(last - 2 * kRadius - 1);
        } else {
            slope += column(last) - 2 * column(last - kRadius - 1) + column(last - 2 * kRadius - 2);
            sum += slope;
        }
        if (last >= 2 * kRadius) panel.words[last - 2 * kRadius][threadIdx.x % kWarpSize] = sum;
    }
}

/// One pixel's sums, by the disparity's index in the pass.
template <int kPerWord>
class PixelSums {
public:
    /// What this thread must add to its word of sums so that disparities past the first `count` never win.
    __device__ static unsigned exclusion(int count) {
        const int index = threadIdx.x * kPerWord;
        if (kPerWord == 1) return unsigned(index >= count) << 26;
        return unsigned(index >= count) << 15 | unsigned(index + 1 >= count) << 31;
    }

    __device__ PixelSums(const SumPanel* panels, int pixel) : panels_(panels), pixel_(pixel) {}

    __device__ unsigned operator[](int index) const {
        const unsigned* words = panels_[index / kPerPanel].words[pixel_];
        return kPerWord == 2 ? reinterpret_cast<const std::uint16_t*>(words)[index % kPerPanel]
                             : words[index % kPerPanel];
    }

    /// The index of the first lowest of `count` sums. It finds the best group by its minimum alone, which takes a
    /// third of an instruction a sum, and only then the place in that group.
    __device__ int winner(int count) const {
        unsigned best = ~0u;
        for (int panel = 0; panel * kPerPanel < count; ++panel) {
#pragma unroll
            for (int i = 0; i < kGroupsPerPanel; ++i) {
                best = lower_key(best, minimum(load_group(panel, i)), panel * kGroupsPerPanel + i, 0);
            }
        }
        const unsigned index = best % kKeyScale;
        const Group group = load_group(index / kGroupsPerPanel, index % kGroupsPerPanel);
        best = ~0u;
#pragma unroll
        for (int i = 0; i < kGroupWords; ++i) best = lower_key(best, group.words[i], i * kPerWord, 1);
        return index * kGroupWords * kPerWord + best % kKeyScale;
    }

private:
    static constexpr unsigned kPerPanel = kWarpSize * kPerWord;
    static constexpr int kGroupWords = 8;
    static constexpr int kGroupsPerPanel = kWarpSize / kGroupWords;
    /// A key is a sum times this, plus an index.
    static constexpr unsigned kKeyScale = kPerWord == 2 ? 1u << 16 : 16;

    struct alignas(16) Group {
        unsigned words[kGroupWords];
    };

    __device__ Group load_group(int panel, int index) const {
        return reinterpret_cast<const Group*>(panels_[panel].words[pixel_])[index];
    }

    __device__ static unsigned minimum(const Group& group) {
        const auto min3 = [](unsigned a, unsigned b, unsigned c) {
            return kPerWord == 2 ? __vimin3_u16x2(a, b, c) : __vimin3_u32(a, b, c);
        };
        const unsigned* w = group.words;
        return min3(min3(w[0], w[1], w[2]), min3(w[3], w[4], w[5]), min3(w[6], w[7], w[7]));
    }

    /// The lowest of `key` and the keys of a word's sums, whose indices are `step` apart.
    __device__ static unsigned lower_key(unsigned key, unsigned word, unsigned index, unsigned step) {
        const unsigned first = word * kKeyScale + index;
        return kPerWord == 2 ? __vimin3_u32(key, first, __byte_perm(index + step, word, 0x7610)) : min(key, first);
    }

    const SumPanel* panels_;
    int pixel_;
};

}  // namespace midview::local
