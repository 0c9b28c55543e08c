// The local matcher on CUDA, with cost, aggregation and winner-take-all in one kernel.
#include <algorithm>

#include "core/cuda.hpp"
#include "stereo/local/strip_costs.cuh"

namespace midview::local {
namespace {

constexpr int kMaxStripPixels = 64;

/// Returns how many pixels of a strip have windows that lie wholly within its columns.
MIDVIEW_HD constexpr int strip_pixels(int radius) {
    return kStripColumns - 2 * radius < kMaxStripPixels ? kStripColumns - 2 * radius : kMaxStripPixels;
}

/// One row of window sums in shared memory, for the disparities of one warp. The padding spreads the 16-byte loads of
/// winner-take-all over all banks.
struct alignas(16) WarpSums {
    unsigned words[kMaxStripPixels][kWarpSize + 4];
};

/// Slides the window along the column sums, and adds `start` to every window sum. The column sums are in registers,
/// which only constants can index, so each radius has its own copy of this short loop while the rest of the kernel is
/// shared.
template <WindowShape kShape, int kRadius = 1>
__device__ __forceinline__ void sum_across(int radius, const unsigned* columns, unsigned start, WarpSums& warp) {
    if constexpr (kRadius < kMaxWindowSide / 2) {
        if (radius > kRadius) return sum_across<kShape, kRadius + 1>(radius, columns, start, warp);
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
        if (last >= 2 * kRadius) warp.words[last - 2 * kRadius][threadIdx.x % kWarpSize] = sum;
    }
}

/// One pixel's window sums, indexed by the disparity's place in the pass. A single thread reads them all, so it finds
/// the winner and its neighbours without a reduction across threads.
template <int kPerWord>
class PixelSums {
public:
    /// Returns what this thread must add to its word of sums so that disparities past the first `count` never win.
    __device__ static unsigned exclusion(int count) {
        const int index = threadIdx.x * kPerWord;
        if (kPerWord == 1) return unsigned(index >= count) << 26;
        return unsigned(index >= count) << 15 | unsigned(index + 1 >= count) << 31;
    }

    __device__ PixelSums(const WarpSums* warp_sums, int pixel) : warp_sums_(warp_sums), pixel_(pixel) {}

    __device__ unsigned operator[](int index) const {
        const unsigned* words = warp_sums_[index / kPerWarp].words[pixel_];
        return kPerWord == 2 ? reinterpret_cast<const std::uint16_t*>(words)[index % kPerWarp]
                             : words[index % kPerWarp];
    }

    /// Returns the index of the first minimum of `count` sums. It first finds the best group by its minimum alone,
    /// which takes a third of an instruction for each sum, and only then the index within that group.
    __device__ int winner(int count) const {
        unsigned best = ~0u;
        for (int warp = 0; warp * kPerWarp < count; ++warp) {
#pragma unroll
            for (int i = 0; i < kGroupsPerWarp; ++i) {
                best = lower_key(best, minimum(load_group(warp, i)), warp * kGroupsPerWarp + i, 0);
            }
        }
        const unsigned index = best % kKeyScale;
        const Group group = load_group(index / kGroupsPerWarp, index % kGroupsPerWarp);
        best = ~0u;
#pragma unroll
        for (int i = 0; i < kGroupWords; ++i) best = lower_key(best, group.words[i], i * kPerWord, 1);
        return index * kGroupWords * kPerWord + best % kKeyScale;
    }

private:
    static constexpr unsigned kPerWarp = kWarpSize * kPerWord;
    static constexpr int kGroupWords = 8;
    static constexpr int kGroupsPerWarp = kWarpSize / kGroupWords;
    /// A key is a sum times this scale, plus an index.
    static constexpr unsigned kKeyScale = kPerWord == 2 ? 1u << 16 : 16;

    struct alignas(16) Group {
        unsigned words[kGroupWords];
    };

    __device__ Group load_group(int warp, int index) const {
        return reinterpret_cast<const Group*>(warp_sums_[warp].words[pixel_])[index];
    }

    __device__ static unsigned minimum(const Group& group) {
#if __CUDA_ARCH__ < 900
        if constexpr (kPerWord == 2) {
            // Without 16-bit minima, the whole words give that of the high halves, and shifted words that of the low.
            unsigned high = ~0u, low = ~0u;
#pragma unroll
            for (const unsigned word : group.words) high = min(high, word), low = min(low, word * 65536);
            return __byte_perm(low, high, 0x7632);
        }
#endif
        const auto min3 = [](unsigned a, unsigned b, unsigned c) {
            return kPerWord == 2 ? __vimin3_u16x2(a, b, c) : __vimin3_u32(a, b, c);
        };
        const unsigned* w = group.words;
        return min3(min3(w[0], w[1], w[2]), min3(w[3], w[4], w[5]), min3(w[6], w[7], w[7]));
    }

    /// Returns the lowest of `key` and the keys of a word's sums, whose indices are `step` apart.
    __device__ static unsigned lower_key(unsigned key, unsigned word, unsigned index, unsigned step) {
        const unsigned first = word * kKeyScale + index;
        return kPerWord == 2 ? __vimin3_u32(key, first, __byte_perm(index + step, word, 0x7610)) : min(key, first);
    }

    const WarpSums* warp_sums_;
    int pixel_;
};

/// The part of the range that one launch searches.
struct Pass {
    DisparityRange range;
    int band_rows;
    ImageView<std::uint32_t> lowest_sums;  ///< The lowest sums of earlier passes; empty if there is only one.
};

/// Writes a pixel's winner, unless an earlier pass found a better one. With sub-pixel interpolation, passes overlap by
/// two disparities, so that one pass sees both neighbours of the overall winner.
template <int kPerWord>
__device__ void write_winner(const Search& search, const Pass& pass, PixelSums<kPerWord> sums, int x, int y) {
    const int count = pass.range.count();
    const int index = sums.winner(count);
    if (!pass.lowest_sums.empty()) {
        const bool deferred = search.subpixel && index == count - 1 && pass.range.max < search.range.max;
        const unsigned sum = deferred ? ~0u : sums[index];
        if (pass.range.min > search.range.min && sum >= pass.lowest_sums(x, y)) return;
        pass.lowest_sums(x, y) = sum;
    }
    int disparity = (pass.range.min + index) * kSubpixels;
    if (search.subpixel && index > 0 && index < count - 1) {
        disparity += subpixel_offset_of_sums(sums[index - 1], sums[index], sums[index + 1]);
    }
    search.map(x, y) = Disparity(disparity);
}

/// Returns as many threads as the registers allow. A weighted window needs two registers for each column.
constexpr int threads_per_multiprocessor(WindowShape shape) {
    return shape == WindowShape::box ? 512 : 256;
}

/// A thread's sums down each column of the window.
template <WindowShape kShape>
struct ColumnSums {
    unsigned sums[kStripColumns] = {};
    unsigned slopes[kStripColumns] = {};
    unsigned weight = 0;  ///< The total weight of a column, which is lower at the picture's top and bottom.
    unsigned weight_slope = 0;

    /// Applies the first kTaps taps. Where `counts(tap)` is false, the tap's row must be all zeros, whose cost is zero.
    template <int kTaps, class Costs, class Counts>
    __device__ void step_down(Window window, const Costs& costs, const typename Costs::Row* rows, Counts counts) {
        const auto step = [&](unsigned& sum, unsigned& slope, auto value_at_tap) {
            unsigned change = 0;
#pragma unroll
            for (int tap = 0; tap < kTaps; ++tap) change += window.tap<kShape>(tap).weight * value_at_tap(tap);
            sum += kShape == WindowShape::box ? change : slope += change;
        };
#pragma unroll
        for (int column = 0; column < kStripColumns; ++column) {
            step(sums[column], slopes[column], [&](int tap) { return costs.at(rows[tap], column); });
        }
        step(weight, weight_slope, counts);
    }
};

/// A block sweeps down a band of rows in a strip of columns. For aggregation, each thread owns one word of disparities
/// and keeps its sums for all of the strip's columns in registers. A step down then takes the same time for any window,
/// and a step across takes one addition. For winner-take-all, each thread owns one pixel of the row.
template <Cost kCost, class Block, WindowShape kShape>
__global__ void __launch_bounds__(Block::kMaxThreads, threads_per_multiprocessor(kShape) / Block::kMaxThreads)
    search_kernel(const __grid_constant__ Search search, const __grid_constant__ Pass pass) {
    constexpr int kTaps = Window::tap_count(kShape);
    using Costs = StripCosts<kCost, Block>;
    using Sums = PixelSums<Block::kPerWord>;
    __shared__ typename Costs::Row rows[kTaps];
    extern __shared__ WarpSums warp_sums[];

    const Window window = search.window;
    const int first_x = blockIdx.x * strip_pixels(window.radius_x);
    const int pixels = min(strip_pixels(window.radius_x), search.map.width - first_x);
    const int first_y = blockIdx.y * pass.band_rows;
    const int end_y = min(first_y + pass.band_rows, search.map.height);
    const int first_row = max(first_y - window.radius_y, 0);

    const Strip strip{first_x - window.radius_x, pass.range.min};
    const Costs costs(search, strip);
    const StripEdges<kCost, Block::kPerWord> edges(search, strip);
    const unsigned excluded = Sums::exclusion(pass.range.count());

    ColumnSums<kShape> columns;
    int y = first_row - window.radius_y;  // The row that the next step centres the window on.
    const auto tap_row = [&](int tap) { return y + window.tap<kShape>(tap).offset; };
    const auto counts = [&](int tap) { return tap_row(tap) >= first_row && tap_row(tap) < search.map.height; };
    const auto fetch = [&](int tap) { return counts(tap) ? costs.fetch(tap_row(tap)) : typename Costs::RowPart{}; };

    // While the window fills, rows only enter it.
    for (auto part = fetch(0); y < first_y && tap_row(1) < first_row;) {
        part.store(rows[0]);
        __syncthreads();
        const bool counted = counts(0);
        ++y;
        part = fetch(0);
        columns.template step_down<1>(window, costs, rows, [&](int) { return counted; });
        __syncthreads();
    }
    for (;; ++y) {
        typename Costs::RowPart parts[kTaps];
#pragma unroll
        for (int tap = 0; tap < kTaps; ++tap) parts[tap] = fetch(tap);
#pragma unroll 1
        for (int i = 0; i < ceil_div(kMaxStripPixels, Block::kMinThreads); ++i) {
            const int pixel = threadIdx.x + i * Block::kMinThreads;
            if (y > first_y && pixel < pixels)
                write_winner(search, pass, Sums(warp_sums, pixel), first_x + pixel, y - 1);
        }
        if (y == end_y) return;
#pragma unroll
        for (int tap = 0; tap < kTaps; ++tap) parts[tap].store(rows[tap]);
        __syncthreads();

        columns.template step_down<kTaps>(window, costs, rows, counts);
        if (y >= first_y) {
            edges.make_neutral(columns.sums, columns.weight);
            sum_across<kShape>(window.radius_x, columns.sums, excluded, warp_sums[threadIdx.x / kWarpSize]);
        }
        __syncthreads();
    }
}

template <Cost kCost, class Block, WindowShape kShape>
void run_passes(const Device& device, const Search& search, Image<std::uint32_t>& lowest_sums) {
    const int overlap = search.subpixel ? 2 : 0;
    const Size size = search.map.size();
    const int strips = ceil_div(size.width, strip_pixels(search.window.radius_x));
    Pass pass{};
    if (search.range.count() > Block::kMaxDisparities) pass.lowest_sums = lowest_sums.resize(device, size);
    for (int first = search.range.min;; first = pass.range.max + 1 - overlap) {
        pass.range = {first, std::min(first + Block::kMaxDisparities - 1, search.range.max)};
        const int threads =
            std::max(round_up(ceil_div(pass.range.count(), Block::kPerWord), kWarpSize), Block::kMinThreads);
        // Each band must first fill a window, so bands are made tall enough for one wave of blocks to cover the
        // picture.
        const int wave = device.info().multiprocessors * (threads_per_multiprocessor(kShape) / threads);
        pass.band_rows = ceil_div(size.height, std::max(wave / strips, 1));
        const dim3 grid(strips, ceil_div(size.height, pass.band_rows));
        const std::size_t shared = threads / kWarpSize * sizeof(WarpSums);
        search_kernel<kCost, Block, kShape><<<grid, threads, shared, device.stream()>>>(search, pass);
        check_launch("the local matcher");
        if (pass.range.max == search.range.max) return;
    }
}

/// Chooses the kernel. Colour sums seldom fit 15 bits, so colour has no kernel with two sums in a word.
template <Cost kCost>
void run(const Device& device, const Search& search, Image<std::uint32_t>& lowest_sums) {
    auto passes = search.window.shape == WindowShape::box ? run_passes<kCost, Sums32, WindowShape::box>
                                                          : run_passes<kCost, Sums32, WindowShape::weighted>;
    if constexpr (kCost != Cost::colour) {
        if (search.has_16_bit_sums() && search.view.position == 0) {
            passes = search.range.count() <= Sums16OneWarp::kMaxDisparities
                         ? run_passes<kCost, Sums16OneWarp, WindowShape::box>
                         : run_passes<kCost, Sums16, WindowShape::box>;
        }
    }
    passes(device, search, lowest_sums);
}

}  // namespace

void search_on_cuda(const Device& device, const Search& search, Image<std::uint32_t>& lowest_sums) {
    switch (search.images.cost) {
        case Cost::grey:
            return run<Cost::grey>(device, search, lowest_sums);
        case Cost::colour:
            return run<Cost::colour>(device, search, lowest_sums);
        case Cost::census:
            return run<Cost::census>(device, search, lowest_sums);
    }
}

}  // namespace midview::local
