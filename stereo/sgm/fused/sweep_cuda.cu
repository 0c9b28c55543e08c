#include "core/cuda.hpp"
#include "stereo/sgm/fused/walk.cuh"

namespace midview::sgm::fused {
namespace {

template <int V, Axis A>
struct StoreSums {
    const Workspace& work;
    PackedCosts<V>* cells = nullptr;

    __device__ __forceinline__ void begin(int column, int y) { cells = sums_at<V>(work, A, column, y); }
    __device__ __forceinline__ void take(int i, const LaneCosts<V>& sum) const {
        cells[i * (axis_step(A).y * work.columns + axis_step(A).x) * kWarpSize] = sum.pack();
    }
    __device__ __forceinline__ void end(int /*column*/) const {}
};

template <int V, Axis A>
__global__ void __launch_bounds__(kWarpSize* kBlockWarps, (V == 4 ? 16 : 12) / kBlockWarps)
    sweep_kernel(const __grid_constant__ Workspace work) {
    const Line<V, A> line(work, Line<V, A>::own_index());
    const bool forward = blockIdx.y == 1;
    if (line.index >= work.lines(A) || line.half(forward) == 0) return;
    StoreSums<V, A> sink{work};
    forward ? sweep_chunks<true>(work, line, 0, line.half(true), sink)
            : sweep_chunks<false>(work, line, 0, line.half(false), sink);
}

template <int V>
constexpr void (*kKernels[])(Workspace) = {nullptr, sweep_kernel<V, kColumns>, sweep_kernel<V, kFalling>,
                                           sweep_kernel<V, kRising>};

}  // namespace

void sweep(const Device& device, const Workspace& work, Axis axis) {
    const auto kernel = work.lane_labels == 4 ? kKernels<4>[axis] : kKernels<8>[axis];
    kernel<<<walk_grid(work, axis), dim3(kWarpSize, kBlockWarps), 0, device.stream()>>>(work);
    check_launch("sgm::sweep");
}

}  // namespace midview::sgm::fused
