// Runs a pixel stage over the windows of all views. Include this header from `.cu` files only.
//
// A stage has `MIDVIEW_HD void operator()(int x, const ViewRow& row) const`, and the rules of core/for_each_pixel.hpp
// apply to it. In addition, on the CPU one thread makes all calls of a row.
#pragma once

#include "core/for_each_pixel.hpp"
#include "render/splat.hpp"

namespace midview {

/// One row of one view's window.
struct ViewRow {
    glsl::View view;
    int y;
    int stack_row;  ///< The row's number in the stack of windows.

    MIDVIEW_HD static ViewRow of(const glsl::Views& views, int index, int y) {
        return {glsl::view_number(views, index), y, index * views.window.y + y};
    }
};

/// This is atomic on the GPU. On the CPU it need not be.
MIDVIEW_HD void row_max(unsigned& target, unsigned value) {
#ifdef __CUDA_ARCH__
    atomicMax(&target, value);
#else
    target = glsl::max(target, value);
#endif
}

namespace detail {

#ifdef __CUDACC__
/// The grid's third axis counts the views, so no thread has to divide to find its own.
template <class Stage>
__global__ void __launch_bounds__(kStageBlockThreads) view_pixel_kernel(const __grid_constant__ Stage stage) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (y < stage.views.window.y && x < stage.calls(blockIdx.z * stage.views.window.y + y)) {
        stage(x, ViewRow::of(stage.views, blockIdx.z, y));
    }
}
#endif

template <class Stage>
struct WholeViewRow {
    Stage stage;

    void operator()(int stack_row, int /*y*/) const {
        const auto [index, y] = row_in_stack(stage.views, stack_row);
        const ViewRow row = ViewRow::of(stage.views, index, y);
        const int calls = stage.calls(stack_row);
        for (int x = 0; x < calls; ++x) stage(x, row);
    }
};

}  // namespace detail

/// The stage has a member `views`, and `calls(stack_row)`, which says how many calls that row gets. No row may get
/// more than `most_calls`.
template <class Stage>
void for_each_view_pixel([[maybe_unused]] const Device& device, int most_calls, const Stage& stage) {
    const glsl::Views& views = stage.views;
    const Size size{most_calls, stack_size(views).height};
    if (size.empty()) return;
#ifdef __CUDACC__
    if (device.is_cuda()) {
        const dim3 block(32, detail::kStageBlockThreads / 32);
        const dim3 grid(ceil_div(size.width, block.x), ceil_div(views.window.y, block.y), views.count);
        detail::view_pixel_kernel<<<grid, block, 0, device.stream()>>>(stage);
        return check_launch("a stage over views");
    }
#endif
    const detail::WholeViewRow<Stage> rows{stage};
    parallel_for(size.height, [&](int begin, int end) { detail::run_rect_widest(rows, {begin, 0, end - begin, 1}); });
}

}  // namespace midview
