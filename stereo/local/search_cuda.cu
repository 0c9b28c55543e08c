// The local matcher on CUDA: cost, aggregation and selection in one kernel.
#include <algorithm>

#include "core/cuda.hpp"
#include "stereo/local/window_sums.cuh"

namespace midview::local {
namespace {

/// The part of the range that one launch searches.
struct Pass {
    DisparityRange range;
    int band_rows;
    ImageView<std::uint32_t> lowest_sums;  ///< What earlier passes found. Empty if this is the only one.
};

/// With sub-pixel, passes overlap by two disparities, so that one of them sees both sides of the overall winner.
template <int kPerWord>
__device__ void write_winner(const Search& search, const Pass& pass, PixelSums<kPerWord> sums, int x, int y) {
    const int count = pass.range.count();
    const int index = sums.winner(count);
    if (!pass.lowest_sums.empty()) {
        const bool left_to_next = search.subpixel && index == count - 1 && pass.range.max < search.range.max;
        const unsigned sum = left_to_next ? ~0u : sums[index];
        if (pass.range.min > search.range.min && sum >= pass.lowest_sums(x, y)) return;
        pass.lowest_sums(x, y) = sum;
    }
    int disparity = (pass.range.min + index) * kSubpixels;
    if (search.subpixel && index > 0 && index < count - 1) {
        disparity += subpixel_offset_of_sums(sums[index - 1], sums[index], sums[index + 1]);
    }
    search.map(x, y) = Disparity(disparity);
}

/// As many as the registers allow: a weighted window keeps two for each column.
constexpr int threads_per_multiprocessor(WindowShape shape) {
    return shape == WindowShape::box ? 512 : 256;
}

/// A thread's sums down each column of the window.
template <WindowShape kShape>
struct ColumnSums {
    unsigned sums[kStripColumns] = {};
    unsigned slopes[kStripColumns] = {};
    unsigned weight = 0;  ///< The sum of a column of ones: less than the window's at the picture's top and bottom.
    unsigned weight_slope = 0;

    /// Applies the first kTaps taps. The rows of those that do not count must be all zeros, which cost nothing.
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

/// A block sweeps down a band of a strip of columns. Each thread owns one word of disparities and keeps its sums for
/// all of the strip's columns in registers, so a step down costs the same for any window, and a step across one
/// addition. Then the roles turn, and each thread picks one pixel's winner.
template <Cost kCost, class Form, WindowShape kShape>
__global__ void __launch_bounds__(Form::kMostThreads, threads_per_multiprocessor(kShape) / Form::kMostThreads)
    search_kernel(const __grid_constant__ Search search, const __grid_constant__ Pass pass) {
    constexpr int kTaps = Window::tap_count(kShape);
    using Costs = StripCosts<kCost, Form>;
    using Sums = PixelSums<Form::kPerWord>;
    __shared__ typename Costs::Row rows[kTaps];
    extern __shared__ SumPanel panels[];

    const Window window = search.window;
    const int first_x = blockIdx.x * strip_pixels(window.radius_x);
    const int pixels = min(strip_pixels(window.radius_x), search.map.width - first_x);
    const int first_y = blockIdx.y * pass.band_rows;
    const int end_y = min(first_y + pass.band_rows, search.map.height);
    const int first_row = max(first_y - window.radius_y, 0);

    const Strip strip{first_x - window.radius_x, pass.range.min};
    const Costs costs(search, strip);
    const StripEdges<kCost, Form::kPerWord> edges(search, strip);
    const unsigned excluded = Sums::exclusion(pass.range.count());

    ColumnSums<kShape> columns;
    int y = first_row - window.radius_y;  // The row that the next step centres the window on.
    const auto tap_row = [&](int tap) { return y + window.tap<kShape>(tap).offset; };
    const auto counts = [&](int tap) { return tap_row(tap) >= first_row && tap_row(tap) < search.map.height; };
    const auto fetch = [&](int tap) { return counts(tap) ? costs.fetch(tap_row(tap)) : typename Costs::Share{}; };

    // While the window fills, rows only enter it.
    for (auto share = fetch(0); y < first_y && tap_row(1) < first_row;) {
        share.store(rows[0]);
        __syncthreads();
        const bool counted = counts(0);
        ++y;
        share = fetch(0);
        columns.template step_down<1>(window, costs, rows, [&](int) { return counted; });
        __syncthreads();
    }
    for (;; ++y) {
        typename Costs::Share shares[kTaps];
#pragma unroll
        for (int tap = 0; tap < kTaps; ++tap) shares[tap] = fetch(tap);
#pragma unroll 1
        for (int i = 0; i < ceil_div(kMostStripPixels, Form::kFewestThreads); ++i) {
            const int pixel = threadIdx.x + i * Form::kFewestThreads;
            if (y > first_y && pixel < pixels) write_winner(search, pass, Sums(panels, pixel), first_x + pixel, y - 1);
        }
        if (y == end_y) return;
#pragma unroll
        for (int tap = 0; tap < kTaps; ++tap) shares[tap].store(rows[tap]);
        __syncthreads();

        columns.template step_down<kTaps>(window, costs, rows, counts);
        if (y >= first_y) {
            edges.make_neutral(columns.sums, columns.weight);
            sum_across<kShape>(window.radius_x, columns.sums, excluded, panels[threadIdx.x / kWarpSize]);
        }
        __syncthreads();
    }
}

template <Cost kCost, class Form, WindowShape kShape>
void run_passes(const Device& device, const Search& search, Image<std::uint32_t>& lowest_sums) {
    const int overlap = search.subpixel ? 2 : 0;
    const Size size = search.map.size();
    const int strips = ceil_div(size.width, strip_pixels(search.window.radius_x));
    Pass pass{};
    if (search.range.count() > Form::kMostDisparities) pass.lowest_sums = lowest_sums.resize(device, size);
    for (int first = search.range.min;; first = pass.range.max + 1 - overlap) {
        pass.range = {first, std::min(first + Form::kMostDisparities - 1, search.range.max)};
        const int threads =
            std::max(round_up(ceil_div(pass.range.count(), Form::kPerWord), kWarpSize), Form::kFewestThreads);
        // Each band starts by filling a window, so they are as tall as lets one wave of blocks cover the picture.
        const int wave = device.info().multiprocessors * (threads_per_multiprocessor(kShape) / threads);
        pass.band_rows = ceil_div(size.height, std::max(wave / strips, 1));
        const dim3 grid(strips, ceil_div(size.height, pass.band_rows));
        const std::size_t shared = threads / kWarpSize * sizeof(SumPanel);
        search_kernel<kCost, Form, kShape><<<grid, threads, shared, device.stream()>>>(search, pass);
        check_launch("the local matcher");
        if (pass.range.max == search.range.max) return;
    }
}

/// Colour sums seldom fit 15 bits, so they have no packed kernel.
template <Cost kCost>
void run(const Device& device, const Search& search, Image<std::uint32_t>& lowest_sums) {
    auto passes = search.window.shape == WindowShape::box ? run_passes<kCost, LongSums, WindowShape::box>
                                                          : run_passes<kCost, LongSums, WindowShape::weighted>;
    if constexpr (kCost != Cost::colour) {
        if (search.has_short_sums() && search.view.position == 0) {
            passes = search.range.count() <= FewShortSums::kMostDisparities
                         ? run_passes<kCost, FewShortSums, WindowShape::box>
                         : run_passes<kCost, ShortSums, WindowShape::box>;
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
