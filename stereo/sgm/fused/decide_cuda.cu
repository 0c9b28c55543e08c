#include <algorithm>

#include "core/cuda.hpp"
#include "stereo/sgm/fused/pick_winners.cuh"

namespace midview::sgm::fused {
namespace {

/// As many as the registers allow.
template <int V>
constexpr int kWarpsAMultiprocessor = V == 4 ? 16 : 12;

/// Sweeps part of half a row. One that starts past the middle waits for the warp that had the first part.
template <bool Forward, int V, int StoredAxes, bool WithRight>
__device__ __forceinline__ void decide_part(const Workspace& work, const Winners& winners, const Line<V, kRows>& row,
                                            int begin, int end, GlTransfer<V>& transfer) {
    end = min(end, row.half(Forward));
    if (begin >= end) return;
    volatile int& handed_on = work.handed_on[2 * row.index + Forward];
    if (begin > 0) {
        while (!__all_sync(kAllLanes, handed_on)) __nanosleep(200);
        __threadfence();
    }
    PickWinners<Forward, V, StoredAxes, WithRight> sink(work, winners, row.index, transfer);
    const PackedCosts<V> reached = sweep_chunks<Forward>(work, row, begin, end, sink);
    sink.finish(Forward ? row.column(row.chunks / 2 + end) - 1 : row.column(row.chunks / 2 - end));
    if (end < row.half(Forward)) {
        row.frontier(Forward) = reached;
        __threadfence();
        __syncwarp();
        if (threadIdx.x == 0) handed_on = 1;
    }
}

/// With one warp for each half row, a few too many would make a second wave that everyone waits for. So the halves are
/// laid end to end, and one wave of warps takes `share` chunks each. A share is at least a half row and is done from
/// its end, so the part that the next warp depends on comes first, and the part that depends on the previous warp last.
template <int V, int StoredAxes, bool WithRight>
__global__ void __launch_bounds__(kWarpSize* kBlockWarps, kWarpsAMultiprocessor<V> / kBlockWarps)
    decide_kernel(const __grid_constant__ Workspace work, const __grid_constant__ Winners winners, int half_chunks,
                  int share) {
    __shared__ GlTransfer<V> handovers[kBlockWarps];
    GlTransfer<V>& transfer = handovers[threadIdx.y];
    const int first = (blockIdx.x * kBlockWarps + warp_in_block()) * share;
    const int last_half = min((first + share - 1) / half_chunks, 2 * work.size.height - 1);
#pragma unroll 1
    for (int half = last_half; half >= first / half_chunks; --half) {
        // All the backward halves come first, so that a multiprocessor's instruction cache holds one direction's code.
        const bool forward = half >= work.size.height;
        const Line<V, kRows> row(work, forward ? half - work.size.height : half);
        const int begin = first - half * half_chunks;
        if (forward) {
            decide_part<true, V, StoredAxes, WithRight>(work, winners, row, max(begin, 0), begin + share, transfer);
        } else {
            decide_part<false, V, StoredAxes, WithRight>(work, winners, row, max(begin, 0), begin + share, transfer);
        }
    }
}

template <int V, int StoredAxes>
void launch(const Device& device, const Workspace& work, const Winners& winners) {
    const int half_chunks = ceil_div(work.columns / kChunk, 2);
    const int all_chunks = 2 * work.size.height * half_chunks;
    const int share =
        std::max(half_chunks, ceil_div(all_chunks, device.info().multiprocessors * kWarpsAMultiprocessor<V>));
    const auto kernel =
        winners.right_keys.empty() ? decide_kernel<V, StoredAxes, false> : decide_kernel<V, StoredAxes, true>;
    kernel<<<ceil_div(all_chunks, share * kBlockWarps), dim3(kWarpSize, kBlockWarps), 0, device.stream()>>>(
        work, winners, half_chunks, share);
    check_launch("sgm::decide");
}

}  // namespace

void decide(const Device& device, const Workspace& work, const Winners& winners) {
    if (work.lane_labels == 4) {
        work.rules.paths == 4 ? launch<4, 1>(device, work, winners) : launch<4, 3>(device, work, winners);
    } else {
        work.rules.paths == 4 ? launch<8, 1>(device, work, winners) : launch<8, 3>(device, work, winners);
    }
}

}  // namespace midview::sgm::fused
