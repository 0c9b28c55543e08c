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

/// Brings a row's pixels to shared memory by way of registers, so that other work hides the loads.
template <class Costs>
class RowLoader {
public:
    __device__ void fetch(const Search& search, Strip strip, int y) {
        const auto& pair = Costs::pair(search.images);
        const int left_x = strip.x + search.view.to_left(strip.first_disparity);
        const int right_x = strip.x + kStripColumns - 1 + search.view.to_right(strip.first_disparity);
        const int width = search.map.width;
#pragma unroll
        for (int i = 0; i < kLeftLoads; ++i) {
            const int x = left_x + slot(i);
            left_[i] = Costs::stage_left(__ldg(pair.left.row(y) + clamp_index(x, width)), unsigned(x) < width);
        }
#pragma unroll
        for (int i = 0; i < kRightLoads; ++i)
            right_[i] = __ldg(pair.right.row(y) + clamp_index(right_x - slot(i), width));
    }

    __device__ void store(typename Costs::Row& row) const {
#pragma unroll
        for (int i = 0; i < kLeftLoads; ++i) {
            if (slot(i) < std::size(row.left)) row.left[slot(i)] = left_[i];
        }
#pragma unroll
        for (int i = 0; i < kRightLoads; ++i) {
            if (slot(i) < std::size(row.right)) row.right[slot(i)] = right_[i];
        }
    }

private:
    static constexpr int kColumnLoads = ceil_div(kStripColumns, kFewestThreads);
    static constexpr int kLeftLoads = kColumnLoads + (Costs::kPerWord == 1);
    static constexpr int kRightLoads = kColumnLoads + Costs::kPerWord;

    __device__ static int slot(int load) {
        return threadIdx.x + load * blockDim.x;
    }

    unsigned left_[kLeftLoads];
    unsigned right_[kRightLoads];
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
constexpr int blocks_per_multiprocessor(WindowShape shape) {
    return shape == WindowShape::box ? 4 : 2;
}

/// A block sweeps down a band of a strip of columns. Each thread owns one word of disparities and keeps its sums for
/// all of the strip's columns in registers, so a step down costs the same for any window, and a step across one
/// addition. Then the roles turn, and each thread picks one pixel's winner.
template <class Costs, WindowShape kShape>
__global__ void __launch_bounds__(kMostThreads, blocks_per_multiprocessor(kShape))
    search_kernel(const __grid_constant__ Search search, const __grid_constant__ Pass pass) {
    constexpr int kTaps = Window::tap_count(kShape);
    using Sums = PixelSums<Costs::kPerWord>;
    __shared__ typename Costs::Row rows[kTaps];
    extern __shared__ SumPanel panels[];

    const Window window = search.window;
    const int first_x = blockIdx.x * strip_pixels(window.radius_x);
    const int pixels = min(strip_pixels(window.radius_x), search.map.width - first_x);
    const int first_y = blockIdx.y * pass.band_rows;
    const int end_y = min(first_y + pass.band_rows, search.map.height);
    const int first_row = max(first_y - window.radius_y, 0);
    const auto tap_row = [&](int y, int tap) { return y + window.tap<kShape>(tap).offset; };
    const auto counts = [&](int row) { return row >= first_row && row < search.map.height; };

    const Strip strip{first_x - window.radius_x, pass.range.min};
    const Costs costs(search, strip);
    const int index = threadIdx.x * Costs::kPerWord;
    unsigned excluded = index < pass.range.count() ? 0 : Sums::kExcluded;
    if (Costs::kPerWord == 2 && index + 1 >= pass.range.count()) excluded |= Sums::kExcluded << 16;

    unsigned sums[kStripColumns] = {};
    unsigned slopes[kStripColumns] = {};
    auto& changed = kShape == WindowShape::box ? sums : slopes;
    // Each turn fetches the rows that centre the window on y, picks the winners of the row above, and then steps down.
    for (int y = first_row - window.radius_y;; ++y) {
        RowLoader<Costs> loaders[kTaps];
#pragma unroll
        for (int tap = 0; tap < kTaps; ++tap)
            loaders[tap].fetch(search, strip, clamp_index(tap_row(y, tap), search.map.height));
        if (y > first_y && threadIdx.x < pixels) {
            write_winner(search, pass, Sums(panels, threadIdx.x), first_x + threadIdx.x, y - 1);
        }
        if (y == end_y) return;
#pragma unroll
        for (int tap = 0; tap < kTaps; ++tap) loaders[tap].store(rows[tap]);
        __syncthreads();

#pragma unroll
        for (int tap = 0; tap < kTaps; ++tap) {
            if (!counts(tap_row(y, tap))) continue;
            const int weight = window.tap<kShape>(tap).weight;
            costs.for_each(rows[tap], [&](int column, unsigned cost) { changed[column] += weight * cost; });
        }
        if constexpr (kShape == WindowShape::weighted) {
#pragma unroll
            for (int column = 0; column < kStripColumns; ++column) sums[column] += slopes[column];
        }
        if (y >= first_y) sum_across<kShape>(window.radius_x, sums, excluded, panels[threadIdx.x / kWarpSize]);
        __syncthreads();
    }
}

template <class Costs, WindowShape kShape = WindowShape::box>
void run_passes(const Device& device, const Search& search, Image<std::uint32_t>& lowest_sums) {
    constexpr int kLongestPass = kMostThreads * Costs::kPerWord;
    const int overlap = search.subpixel ? 2 : 0;
    const Size size = search.map.size();
    const int strips = ceil_div(size.width, strip_pixels(search.window.radius_x));
    Pass pass{};
    if (search.range.count() > kLongestPass) pass.lowest_sums = lowest_sums.resize(device, size);
    for (int first = search.range.min;; first = pass.range.max + 1 - overlap) {
        pass.range = {first, std::min(first + kLongestPass - 1, search.range.max)};
        const int threads =
            std::max(round_up(ceil_div(pass.range.count(), Costs::kPerWord), kWarpSize), kFewestThreads);
        // Each band starts by filling a window, so they are as tall as lets one wave of blocks cover the picture.
        const int wave = device.info().multiprocessors * (blocks_per_multiprocessor(kShape) * kMostThreads / threads);
        pass.band_rows = ceil_div(size.height, std::max(wave / strips, 1));
        const dim3 grid(strips, ceil_div(size.height, pass.band_rows));
        const std::size_t shared = threads / kWarpSize * sizeof(SumPanel);
        search_kernel<Costs, kShape><<<grid, threads, shared, device.stream()>>>(search, pass);
        check_launch("the local matcher");
        if (pass.range.max == search.range.max) return;
    }
}

template <Cost kCost>
void run_with_long_sums(const Device& device, const Search& search, Image<std::uint32_t>& lowest_sums) {
    if (search.window.shape == WindowShape::box) return run_passes<WordCosts<kCost, 1>>(device, search, lowest_sums);
    run_passes<WordCosts<kCost, 1>, WindowShape::weighted>(device, search, lowest_sums);
}

}  // namespace

void search_on_cuda(const Device& device, const Search& search, Image<std::uint32_t>& lowest_sums) {
    const bool packed = search.has_short_sums() && search.view.position == 0;
    switch (search.images.cost) {
        case Cost::grey:
            if (packed) return run_passes<PackedGreyCosts>(device, search, lowest_sums);
            return run_with_long_sums<Cost::grey>(device, search, lowest_sums);
        case Cost::colour:
            return run_with_long_sums<Cost::colour>(device, search, lowest_sums);
        case Cost::census:
            if (packed) return run_passes<WordCosts<Cost::census, 2>>(device, search, lowest_sums);
            return run_with_long_sums<Cost::census>(device, search, lowest_sums);
    }
}

}  // namespace midview::local
