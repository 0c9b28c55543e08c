// The fused engine's aggregation, which sums the two opposite paths of an axis without storing either of them or any
// matching cost. Each half of a line is walked in two passes:
//
//   1. The checkpoint pass runs the inward path from the line's end to its middle, and stores only its state at every
//      chunk. At the middle, that path becomes the other half's outward path.
//   2. The aggregation pass runs the outward path. In each chunk it first replays the inward path from its checkpoint
//      into registers, so that both paths share one set of census costs.
//
// The sum of two paths fits in a byte, so an axis writes one byte a cell, once. The rows go last and store no sums,
// because winner-take-all is fused into their pass (winner_take_all.cuh).
//
// Only two to four warps share a scheduler, so latency is also hidden within a warp: a chunk is straight-line code, and
// its loads are issued a chunk ahead.
#pragma once

#include "core/cuda.hpp"
#include "stereo/sgm/fused/half_line.cuh"

namespace midview::sgm::fused {

/// A block has a warp for each of a multiprocessor's schedulers.
inline constexpr int kBlockWarps = 4;

/// The number of blocks that a multiprocessor should hold, which limits their registers.
template <class S>
inline constexpr int kResidentBlocks = S::kLaneLabels <= 8    ? 4
                                       : S::kLaneLabels <= 12 ? 3
                                                              : 2;

/// Returns a value that all lanes share through a shuffle, which tells the compiler so.
__device__ __forceinline__ int uniform(int value) {
    return __shfl_sync(kAllLanes, value, 0);
}

/// Returns the value that the group's lane i holds for the chunk's pixel i.
template <class S>
__device__ __forceinline__ Word of_pixel(int i, Word value) {
    return __shfl_sync(kAllLanes, value, i, S::kLanes);
}

/// Runs the inward path through a half line, and stores its state before every chunk and at the middle.
template <class S, class C>
__device__ __forceinline__ void store_checkpoints(const Workspace& work, const HalfLine<S, C>& line) {
    const Word p1 = work.config.p1 * kBothHalves;
    const CensusCosts<S> census(work);
    typename S::Path path;
    if (line.chunks() > 0) {
        ChunkInputs<S, C> inputs(work, line, line.chunks() - 1);
#pragma unroll 1
        for (int chunk = line.chunks() - 1; chunk >= 0; --chunk) {
            line.checkpoint(work, chunk).store(path.rebase());
            const Word extras = line.jump_penalty(inputs.pixel, /*inwards=*/true) - p1;
            ChunkInputs<S, C> next;
            // A row's inputs are few enough to be held twice. Others replace the present ones pixel by pixel.
            if constexpr (C::kInRow) next = ChunkInputs<S, C>(work, line, max(chunk - 1, 0));
            Word own_offset = 0;
            census.for_each_pixel_inwards(work, line, chunk, inputs, [&](int i, const typename S::Costs& costs) {
                if constexpr (!C::kInRow) next.load(work, line, max(chunk - 1, 0), i);
                const Word offset = path.advance(costs, p1, of_pixel<S>(i, extras));
                if (S::lane() % S::kChunk == i) own_offset = offset;
            });
            line.inward_offset(work, chunk) = std::uint16_t(own_offset);
            inputs = next;
        }
    }
    line.opposite_frontier(work).store(path.rebase());
}

/// Aggregates the chunks from `begin` to before `end`, and returns the outward path's state. The sink has these calls:
///
///   load(chunk)              a chunk ahead; only in rows
///   begin_sums(i, inward)    returns a pixel's sums so far, given the inward path's costs
///   add_more(chunk, sums)    may add to the sums of the whole chunk; only in rows
///   excess(offset)           returns what to take from such sums, given the inward path's offset
///   take(chunk, i, sums)     receives a pixel's finished sums
///   end(chunk)
template <class S, class C, class Sink>
__device__ __forceinline__ typename S::Packed aggregate_chunks(const Workspace& work, const HalfLine<S, C>& line,
                                                               int begin, int end, const CensusCosts<S>& census,
                                                               Sink& sink) {
    constexpr int kPairs = S::Costs::kPairs;
    const Word p1 = work.config.p1 * kBothHalves;
    typename S::Path outward(line.frontier(work).load());
    typename S::Packed checkpoint = line.checkpoint(work, begin).load();
    Word inward_offsets = line.inward_offset(work, begin);
    ChunkInputs<S, C> inputs(work, line, begin);
    if constexpr (C::kInRow) sink.load(begin);
#pragma unroll 1
    for (int chunk = begin; chunk < end; ++chunk) {
        typename S::Costs costs[S::kChunk], sums[S::kChunk];
        typename S::Path inward(checkpoint);
        const Word ceilings = inward_offsets * kBothHalves + line.jump_penalty(inputs.pixel, /*inwards=*/true) - p1;
        census.for_each_pixel_inwards(work, line, chunk, inputs, [&](int i, const typename S::Costs& matching) {
            costs[i] = matching;
            inward.replay(matching, p1, of_pixel<S>(i, ceilings));
            sums[i] = sink.begin_sums(i, inward.costs());
        });
        const Word extras = line.jump_penalty(inputs.pixel, /*inwards=*/false) - p1;
        const Word excess = sink.excess(inward_offsets * kBothHalves);
        const int next = min(chunk + 1, end - 1);
        checkpoint = line.checkpoint(work, next).load();
        inward_offsets = line.inward_offset(work, next);
        if constexpr (C::kInRow) {
            sink.add_more(chunk, sums);
            inputs = ChunkInputs<S, C>(work, line, next);
            sink.load(next);
        }
        MIDVIEW_UNROLL
        for (int i = 0; i < S::kChunk; ++i) {
            const Word offset = outward.advance(costs[i], p1, of_pixel<S>(i, extras)) + of_pixel<S>(i, excess);
            MIDVIEW_UNROLL
            for (int r = 0; r < kPairs; ++r) sums[i].pair[r] += outward.costs().pair[r] - offset;
            sink.take(chunk, i, sums[i]);
            if constexpr (!C::kInRow) inputs.load(work, line, next, S::kChunk - 1 - i);
        }
        outward.rebase();
        sink.end(chunk);
    }
    return outward.rebase();
}

/// Returns this warp's number among those with the same blockIdx.y, which selects the half of the lines.
__device__ __forceinline__ int own_warp() {
    return uniform(blockIdx.x * kBlockWarps + threadIdx.y);
}

template <class S>
__global__ void __launch_bounds__(kWarpSize* kBlockWarps, kResidentBlocks<S>)
    row_checkpoint_kernel(const __grid_constant__ Workspace work) {
    const int warp = own_warp();
    if (warp >= warps_for<S>(work, kRows)) return;
    if (blockIdx.y == 0) {
        store_checkpoints(work, HalfLine<S, Leftwards>(work, warp));
    } else {
        store_checkpoints(work, HalfLine<S, Rightwards>(work, warp));
    }
    if (threadIdx.x >= 2) return;
    work.frontier_ready[2 * warp + threadIdx.x] = 0;
    if (warp == 0) work.tickets[threadIdx.x] = 0;
}

/// Calls `use` with this warp's half line in a launch by aggregate_axis().
template <class S, bool Diagonals, class Use>
__device__ __forceinline__ void with_own_half_line(const Workspace& work, Axis axis, Use use) {
    constexpr int kPlanes = S::quad_planes(Diagonals);
    const bool lower = blockIdx.y == 1;
    const int warp = own_warp();
    if (warp >= warps_for<S>(work, axis)) return;
    if constexpr (Diagonals) {
        const int drift = lower ? forward_step(axis).x : -forward_step(axis).x;
        if (drift > 0) return use(HalfLine<S, Course<1, 1, kPlanes>>(work, axis, lower, warp));
        if (drift < 0) return use(HalfLine<S, Course<-1, 1, kPlanes>>(work, axis, lower, warp));
    }
    use(HalfLine<S, Course<0, 1, kPlanes>>(work, axis, lower, warp));
}

template <class S, bool Diagonals>
__global__ void __launch_bounds__(kWarpSize* kBlockWarps, kResidentBlocks<S>)
    checkpoint_kernel(const __grid_constant__ Workspace work, Axis axis) {
    with_own_half_line<S, Diagonals>(work, axis, [&](const auto& line) { store_checkpoints(work, line); });
}

/// The sink of aggregate_chunks() for every axis but the rows.
template <class S, class C>
struct StoreSums {
    const Workspace& work;
    const HalfLine<S, C>& line;

    __device__ __forceinline__ typename S::Costs begin_sums(int /*i*/, const typename S::Costs& inward) const {
        return inward;
    }
    __device__ __forceinline__ Word excess(Word inward_offset) const { return inward_offset; }
    __device__ __forceinline__ void take(int chunk, int i, const typename S::Costs& sums) const {
        line.own_sums(work, chunk, i).store(sums.pack());
    }
    __device__ __forceinline__ void end(int /*chunk*/) const {}
};

template <class S, bool Diagonals>
__global__ void __launch_bounds__(kWarpSize* kBlockWarps, kResidentBlocks<S>)
    aggregation_kernel(const __grid_constant__ Workspace work, Axis axis) {
    with_own_half_line<S, Diagonals>(work, axis, [&]<class C>(const HalfLine<S, C>& line) {
        StoreSums<S, C> sink{work, line};
        if (line.chunks() > 0) aggregate_chunks(work, line, 0, line.chunks(), CensusCosts<S>(work), sink);
    });
}

/// Writes the rows' checkpoints. A single path needs only the frontier at the left edge: its inward path is replayed
/// from unwritten checkpoints, and then weighted by 0.
template <class S>
void row_checkpoint_pass(const Device& device, const Workspace& work) {
    const dim3 grid(ceil_div(warps_for<S>(work, kRows), kBlockWarps), work.config.paths == 1 ? 1 : 2);
    row_checkpoint_kernel<S><<<grid, dim3(kWarpSize, kBlockWarps), 0, device.stream()>>>(work);
    check_launch("sgm::row_checkpoint_pass");
}

/// Writes the sums of an axis other than the rows, by both passes. `Diagonals` is Workspace::has_diagonals().
template <class S, bool Diagonals>
void aggregate_axis(const Device& device, const Workspace& work, Axis axis) {
    const dim3 grid(ceil_div(warps_for<S>(work, axis), kBlockWarps), 2), block(kWarpSize, kBlockWarps);
    checkpoint_kernel<S, Diagonals><<<grid, block, 0, device.stream()>>>(work, axis);
    check_launch("sgm::checkpoint_kernel");
    aggregation_kernel<S, Diagonals><<<grid, block, 0, device.stream()>>>(work, axis);
    check_launch("sgm::aggregation_kernel");
}

}  // namespace midview::sgm::fused
