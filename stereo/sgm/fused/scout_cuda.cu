#include "core/cuda.hpp"
#include "stereo/sgm/fused/walk.cuh"

namespace midview::sgm::fused {
namespace {

template <bool Forward, int V, Axis A>
__device__ __forceinline__ void scout_half(const Workspace& work, const Line<V, A>& line) {
    // Rows are few, so they load a chunk ahead. The other axes have warps enough to hide the latency.
    constexpr bool loads_ahead = A == kRows;
    constexpr int step = Forward ? 1 : -1;
    const int stop = line.chunks / 2 - (Forward ? 0 : 1);
    int c = Forward ? 0 : line.chunks - 1;
    const SpareLabels<V> spare(work);
    LanePath<V> path;
#pragma unroll 1
    for (ChunkInputs next(work, line, c); c != stop; c += step) {
        split_by_border<A>(work, line.column(c), [&](auto at_border) {
            const Chunk<V> chunk(work, loads_ahead ? next : ChunkInputs(work, line, c), spare, line.column(c),
                                 at_border);
            if (loads_ahead) next = ChunkInputs(work, line, c + step != stop ? c + step : c);
            line.checkpoint(c) = path.rebase();
            chunk.template walk<Forward>(path, [](int, Word) {});
        });
    }
    line.frontier(Forward) = path.rebase();
    if (A == kRows && threadIdx.x == 0) work.handed_on[2 * line.index + Forward] = 0;
}

template <int V, Axis A>
__global__ void __launch_bounds__(kWarpSize* kBlockWarps, (V == 4 ? 32 : 20) / kBlockWarps)
    scout_kernel(const __grid_constant__ Workspace work) {
    const Line<V, A> line(work, Line<V, A>::own_index());
    if (line.index >= work.lines(A)) return;
    blockIdx.y == 1 ? scout_half<true>(work, line) : scout_half<false>(work, line);
}

template <int V>
constexpr void (*kKernels[])(Workspace) = {scout_kernel<V, kRows>, scout_kernel<V, kColumns>, scout_kernel<V, kFalling>,
                                           scout_kernel<V, kRising>};

}  // namespace

void scout(const Device& device, const Workspace& work, Axis axis) {
    const auto kernel = work.lane_labels == 4 ? kKernels<4>[axis] : kKernels<8>[axis];
    kernel<<<walk_grid(work, axis), dim3(kWarpSize, kBlockWarps), 0, device.stream()>>>(work);
    check_launch("sgm::scout");
}

}  // namespace midview::sgm::fused
