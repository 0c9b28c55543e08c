// The fused engine's last pass. It aggregates along the rows, adds the other axes' sums and applies winner-take-all, so
// the total sums are never stored.
#pragma once

#include <algorithm>

#include "core/cuda.hpp"
#include "stereo/sgm/fused/aggregation.cuh"

namespace midview::sgm::fused {

/// One chunk's total sums and winning keys in shared memory, from which one lane finishes each pixel.
template <int V>
struct ChunkResults {
    LaneCosts<V> sums[kChunk][kWarpSize];
    Key left[kChunk];
    Key right[kChunk];  ///< The key of the right pixel that leaves the range at this pixel.
};

/// The sink of aggregate_chunks() for the rows. A left pixel's winner is one warp reduction. A right pixel's best key
/// slides through the labels, and so through the lanes, as the warp moves along the row.
template <bool Forward, int V, int StoredAxes, bool WithRight>
class WinnerTakeAll {
public:
    __device__ __forceinline__ WinnerTakeAll(const Workspace& work, const Winners& winners, int y,
                                             ChunkResults<V>& results)
        : work_(work), winners_(winners), y_(y), results_(results) {
        MIDVIEW_UNROLL
        for (int n = 0; n < V; ++n) {
            const int label = V * lane_ + n;
            labels_[n] = label < work.config.range.count() ? label : kNoKey & 0xffff0000;
            sliding_[n] = kNoKey;
        }
    }

    __device__ __forceinline__ void begin(int column, int /*y*/) {
        MIDVIEW_UNROLL
        for (int axis = 0; axis < StoredAxes; ++axis) {
            const PackedCosts<V>* cells = sums_at<V>(work_, axis + 1, column, y_);
            MIDVIEW_UNROLL
            for (int i = 0; i < kChunk; ++i) stored_[axis][i] = cells[i * kWarpSize];
            const auto* two_chunks_on = cells + (Forward ? 2 : -2) * kChunk * kWarpSize + lane_ * (kChunk - 1);
            asm volatile("prefetch.global.L2 [%0];" ::"l"(two_chunks_on));
        }
    }

    __device__ __forceinline__ void take(int i, LaneCosts<V> sum) {
        MIDVIEW_UNROLL
        for (int axis = 0; axis < StoredAxes; ++axis) sum.add(stored_[axis][i]);
        results_.sums[i][lane_] = sum;
        Key keys[V];
        make_keys(sum, keys);
        Key least = keys[0];
        MIDVIEW_UNROLL
        for (int n = 1; n < V; ++n) least = min(least, keys[n]);
        results_.left[i] = warp_min(least);
        if (WithRight) slide_right_keys(i, keys);
    }

    __device__ __forceinline__ void end(int column) {
        __syncwarp();
        const int runner_up = work_.config.uniqueness > 0 ? find_runners_up() : sum_of(kNoKey);
        if (lane_ < kChunk) {
            const auto* sums = reinterpret_cast<const std::uint16_t*>(results_.sums[lane_]);
            const Key winner = results_.left[lane_];
            const Disparity disparity =
                work_.config.disparity_of(winner, [&](int label) { return sums[LaneCosts<V>::half_index(label)]; });
            const int x = column + lane_ - work_.left_padding;
            if (x >= 0)
                winners_.left(x, y_) = work_.config.is_unique(winner, runner_up) ? disparity : kUnknownDisparity;
            if (WithRight) update_right_key(column + lane_, Forward ? kWarpSize * V - 1 : 0, results_.right[lane_]);
        }
        __syncwarp();
    }

    /// Writes the keys of the right pixels that are still in the range at the column where the warp stops.
    __device__ __forceinline__ void finish(int column) {
        MIDVIEW_UNROLL
        for (int n = 0; WithRight && n < V; ++n) {
            update_right_key(column, V * lane_ + (Forward ? n : V - 1 - n), sliding_[n]);
        }
    }

private:
    __device__ __forceinline__ void make_keys(const LaneCosts<V>& sum, Key (&keys)[V]) const {
        MIDVIEW_UNROLL
        for (int r = 0; r < V / 2; ++r) {
            keys[r] = join_halves(sum.pair[r], labels_[r]);
            keys[r + V / 2] = (sum.pair[r] & 0xffff0000) | labels_[r + V / 2];
        }
    }

    __device__ __forceinline__ void slide_right_keys(int i, const Key (&keys)[V]) {
        constexpr int first_lane = Forward ? 0 : kWarpSize - 1;
        const Key leaving = sliding_[V - 1];
        Key entering = Forward ? __shfl_up_sync(kAllLanes, leaving, 1) : __shfl_down_sync(kAllLanes, leaving, 1);
        entering += lane_ == first_lane ? kNoKey : 0;  // An add fuses with the minimum below, and a select would not.
        MIDVIEW_UNROLL
        for (int n = 0; n < V; ++n) {
            const Key next = sliding_[n];
            sliding_[n] = min(keys[Forward ? n : V - 1 - n], entering);
            entering = next;
        }
        if (lane_ == kWarpSize - 1 - first_lane) results_.right[i] = sliding_[V - 1];
    }

    /// The update is atomic because several warps may reach the same right pixel.
    __device__ __forceinline__ void update_right_key(int column, int label, Key key) const {
        const int x = column - work_.left_padding - work_.config.range.min - label;
        if (unsigned(x) < unsigned(work_.size.width)) atomicMin(&winners_.right_keys(x, y_), key);
    }

    /// Returns, in lane i, the least sum of pixel i that lies more than one label from its winner.
    __device__ __forceinline__ int find_runners_up() const {
        int own = 0;
#pragma unroll 1
        for (int i = 0; i < kChunk; ++i) {
            Key keys[V];
            make_keys(results_.sums[i][lane_], keys);
            Key runner_up = kNoKey;
            MIDVIEW_UNROLL
            for (int n = 0; n < V; ++n) {
                if (abs(V * lane_ + n - label_of(results_.left[i])) > 1) runner_up = min(runner_up, keys[n]);
            }
            runner_up = warp_min(runner_up);
            if (lane_ == i) own = sum_of(runner_up);
        }
        return own;
    }

    const Workspace& work_;
    const Winners& winners_;
    const int y_;
    const int lane_ = threadIdx.x;
    ChunkResults<V>& results_;
    Key labels_[V];   ///< A label past the range makes a key that cannot win.
    Key sliding_[V];  ///< The right pixels' best keys so far, in the order in which they slide.
    PackedCosts<V> stored_[StoredAxes][kChunk];
};

/// This is as many warps as the registers allow.
template <int V>
inline constexpr int kWarpsPerMultiprocessor = V == 4 ? 16 : 12;

/// Finds the winners of the chunks from `begin` to before `end` of half a row. A segment that does not start at the
/// row's middle first waits for the path's state from the warp that has the chunks before it.
template <bool Forward, int V, int StoredAxes, bool WithRight>
__device__ __forceinline__ void finish_segment(const Workspace& work, const Winners& winners, const Line<V, kRows>& row,
                                               int begin, int end, ChunkResults<V>& results) {
    end = min(end, row.half(Forward));
    if (begin >= end) return;
    volatile int& frontier_ready = work.frontier_ready[2 * row.index + Forward];
    if (begin > 0) {
        while (!__all_sync(kAllLanes, frontier_ready)) __nanosleep(200);
        __threadfence();
    }
    WinnerTakeAll<Forward, V, StoredAxes, WithRight> sink(work, winners, row.index, results);
    const PackedCosts<V> reached = aggregate_chunks<Forward>(work, row, begin, end, sink);
    sink.finish(Forward ? row.column(row.chunks / 2 + end) - 1 : row.column(row.chunks / 2 - end));
    if (end < row.half(Forward)) {
        row.frontier(Forward) = reached;
        __threadfence();
        __syncwarp();
        if (threadIdx.x == 0) frontier_ready = 1;
    }
}

/// With one warp for each half row, a few rows too many would add a second, nearly empty wave. So the halves are laid
/// end to end, and one wave of warps takes `share` chunks each. A share is at least half a row, and a warp takes its
/// segments last to first. The segment that the next warp needs thus comes first and never waits, and the segment that
/// needs the previous warp comes last.
///
/// CUDA promises neither that all blocks are resident at once nor that they start in order. It does promise that every
/// thread of a block that has started makes progress (libcu++, "Execution model"). Blocks therefore take their shares
/// in the order in which they start, by a ticket, and not by blockIdx. The warp that another one waits for is then
/// always in a block that has started, however few blocks fit beside other streams or processes.
template <int V, int StoredAxes, bool WithRight>
__global__ void __launch_bounds__(kWarpSize* kBlockWarps, kWarpsPerMultiprocessor<V> / kBlockWarps)
    winner_take_all_kernel(const __grid_constant__ Workspace work, const __grid_constant__ Winners winners,
                           int half_chunks, int share) {
    __shared__ ChunkResults<V> block_results[kBlockWarps];
    ChunkResults<V>& results = block_results[threadIdx.y];
    __shared__ int ticket;
    if (threadIdx.x == 0 && threadIdx.y == 0) ticket = atomicAdd(work.started_blocks, 1);
    __syncthreads();
    // The shuffle tells the compiler that all lanes agree, as in warp_in_block().
    const int first = __shfl_sync(kAllLanes, ticket * kBlockWarps + int(threadIdx.y), 0) * share;
    const int last_half = min((first + share - 1) / half_chunks, 2 * work.size.height - 1);
#pragma unroll 1
    for (int half = last_half; half >= first / half_chunks; --half) {
        // All backward halves come first, so that a multiprocessor's instruction cache holds one direction's code.
        const bool forward = half >= work.size.height;
        const Line<V, kRows> row(work, forward ? half - work.size.height : half);
        const int begin = first - half * half_chunks;
        if (forward) {
            finish_segment<true, V, StoredAxes, WithRight>(work, winners, row, max(begin, 0), begin + share, results);
        } else {
            finish_segment<false, V, StoredAxes, WithRight>(work, winners, row, max(begin, 0), begin + share, results);
        }
    }
}

template <int V, int StoredAxes>
void launch_winner_take_all(const Device& device, const Workspace& work, const Winners& winners) {
    const int half_chunks = ceil_div(work.columns / kChunk, 2);
    const int all_chunks = 2 * work.size.height * half_chunks;
    const int share =
        std::max(half_chunks, ceil_div(all_chunks, device.info().multiprocessors * kWarpsPerMultiprocessor<V>));
    const auto kernel = winners.right_keys.empty() ? winner_take_all_kernel<V, StoredAxes, false>
                                                   : winner_take_all_kernel<V, StoredAxes, true>;
    kernel<<<ceil_div(all_chunks, share * kBlockWarps), dim3(kWarpSize, kBlockWarps), 0, device.stream()>>>(
        work, winners, half_chunks, share);
    check_launch("sgm::winner_take_all_pass");
}

/// Writes the winners. It must follow the rows' checkpoint pass and the aggregation passes of all other axes.
inline void winner_take_all_pass(const Device& device, const Workspace& work, const Winners& winners) {
    if (work.lane_labels == 4) {
        work.config.paths == 4 ? launch_winner_take_all<4, 1>(device, work, winners)
                               : launch_winner_take_all<4, 3>(device, work, winners);
    } else {
        work.config.paths == 4 ? launch_winner_take_all<8, 1>(device, work, winners)
                               : launch_winner_take_all<8, 3>(device, work, winners);
    }
}

}  // namespace midview::sgm::fused
