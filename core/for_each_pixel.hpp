// Runs a pixel stage, written once, as a CUDA kernel or on the CPU's threads. Include it from `.cu` files only.
//
// A stage is a struct of views and parameters with `MIDVIEW_HD void operator()(int x, int y) const`. It is not a
// lambda, because nvcc calls those through a pointer on the host, and because a struct names its kernel in a profile.
// Calls run in any order: none may read what another writes, except through core/portable.hpp.
#pragma once

#include "core/device.hpp"
#include "core/geometry.hpp"

#ifdef __CUDACC__
#include "core/cuda.hpp"
#elif MIDVIEW_WITH_CUDA
#error "Pixel stages belong in a .cu file, so that nvcc makes kernels of them"
#endif

namespace midview {
namespace detail {

inline constexpr int kStageBlockThreads = 256;

#ifdef __CUDACC__
template <class Stage>
__global__ void __launch_bounds__(kStageBlockThreads) pixel_kernel(Size size, const __grid_constant__ Stage stage) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < size.width && y < size.height) stage(x, y);
}

inline constexpr Size kSelectionTile{32, 16};
inline constexpr int kSelectionWarps = 4;

/// A block lists the selected pixels of its tile in shared memory, and then gives each a thread.
template <class Stage>
__global__ void __launch_bounds__(32 * kSelectionWarps)
    selected_pixel_kernel(Size size, const __grid_constant__ Stage stage) {
    constexpr int kWidth = kSelectionTile.width, kHeight = kSelectionTile.height;
    __shared__ std::uint16_t places[kWidth * kHeight];
    __shared__ int count;
    const int thread = threadIdx.y * kWidth + threadIdx.x;
    if (thread == 0) count = 0;
    __syncthreads();
    const int left = blockIdx.x * kWidth, top = blockIdx.y * kHeight;
#pragma unroll
    for (int first = 0; first < kHeight; first += kSelectionWarps) {
        const int x = left + threadIdx.x, y = top + first + threadIdx.y;
        if (x < size.width && y < size.height && stage.select(x, y)) {
            places[atomicAdd(&count, 1)] = std::uint16_t(first * kWidth + thread);
        }
    }
    __syncthreads();
    for (int n = thread; n < count; n += kWidth * kSelectionWarps) {
        stage(left + places[n] % kWidth, top + places[n] / kWidth);
    }
}
#endif

/// Runs a stage over a rectangle on one CPU thread. The stage is passed by value, which tells the compiler that no
/// store through a view changes it.
template <class Stage>
[[gnu::flatten]] void run_rect(const Stage stage, Rect part) {
    for (int y = part.y; y < part.y + part.height; ++y) {
#if !defined(__clang__) && !defined(__CUDA_ARCH__)
#pragma GCC ivdep
#endif
        for (int x = part.x; x < part.x + part.width; ++x) stage(x, y);
    }
}

#if defined(__x86_64__) && !defined(__CUDA_ARCH__)
template <class Stage>
[[gnu::flatten, gnu::target("avx2,bmi2,popcnt")]] void run_rect_avx2(const Stage& stage, Rect part) {
    run_rect(stage, part);
}
#endif

template <class Stage>
void run_rect_widest(const Stage& stage, Rect part) {
#if defined(__x86_64__) && !defined(__CUDA_ARCH__)
    if (has_avx2()) return run_rect_avx2(stage, part);
#endif
    run_rect(stage, part);
}

}  // namespace detail

template <class Stage>
void for_each_pixel([[maybe_unused]] const Device& device, Size size, const Stage& stage) {
    if (size.empty()) return;
#ifdef __CUDACC__
    if (device.is_cuda()) {
        const int columns = size.height == 1 ? detail::kStageBlockThreads : 32;
        const dim3 block(columns, detail::kStageBlockThreads / columns);
        const dim3 grid(ceil_div(size.width, block.x), ceil_div(size.height, block.y));
        detail::pixel_kernel<<<grid, block, 0, device.stream()>>>(size, stage);
        return check_launch("a pixel stage");
    }
#endif
    const bool one_row = size.height == 1;
    parallel_for(one_row ? size.width : size.height, [&](int begin, int end) {
        detail::run_rect_widest(stage,
                                one_row ? Rect{begin, 0, end - begin, 1} : Rect{0, begin, size.width, end - begin});
    });
}

namespace detail {

template <class Stage>
struct IndexStage {
    Stage stage;
    MIDVIEW_HD void operator()(int x, int /*y*/) const { stage(x); }
};

template <class Stage>
struct SelectingStage {
    Stage stage;
    void operator()(int x, int y) const {
        if (stage.select(x, y)) stage(x, y);
    }
};

}  // namespace detail

/// Runs a stage in which most pixels need little work. Its `bool select(int x, int y)` runs for every pixel and does
/// that work, and `operator()` runs where it returned true. Warps stay full however thinly those pixels are scattered.
template <class Stage>
void for_each_selected_pixel([[maybe_unused]] const Device& device, Size size, const Stage& stage) {
    if (size.empty()) return;
#ifdef __CUDACC__
    if (device.is_cuda()) {
        constexpr Size tile = detail::kSelectionTile;
        const dim3 grid(ceil_div(size.width, tile.width), ceil_div(size.height, tile.height));
        detail::selected_pixel_kernel<<<grid, dim3(tile.width, detail::kSelectionWarps), 0, device.stream()>>>(size,
                                                                                                               stage);
        return check_launch("a pixel stage");
    }
#endif
    parallel_for(size.height, [&](int begin, int end) {
        detail::run_rect_widest(detail::SelectingStage<Stage>{stage}, {0, begin, size.width, end - begin});
    });
}

/// Runs a stage with `operator()(int index)` for each index from 0 to count - 1.
template <class Stage>
void for_each_index(const Device& device, int count, const Stage& stage) {
    for_each_pixel(device, {count, 1}, detail::IndexStage<Stage>{stage});
}

}  // namespace midview
