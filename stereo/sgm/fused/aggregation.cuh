// The fused engine's aggregation, which sums the two opposite paths of an axis without storing either of them or any
// matching cost. A warp takes half of a line, in two passes:
//
//   1. The checkpoint pass runs one path from the line's end to its middle, and stores only its state at every chunk.
//   2. The aggregation pass continues that path from the middle outwards. In each chunk it replays the opposite path
//      from its checkpoint into registers, so that both paths share one set of census costs.
//
// The sum of two paths fits in a byte, so an axis writes one byte a cell, once. The rows go last and store no sums,
// because winner-take-all is fused into their pass (winner_take_all.cuh).
#pragma once

#include <type_traits>

#include "core/cuda.hpp"
#include "stereo/sgm/fused/workspace.cuh"
#include "stereo/sgm/lane_path.cuh"

namespace midview::sgm::fused {

/// A block has this many warps, and so this many lines.
inline constexpr int kBlockWarps = 4;

/// Returns the grid of a pass over the lines of an axis. The grid's y selects the half of the line.
inline dim3 line_grid(const Workspace& work, Axis axis) {
    return dim3(ceil_div(work.lines(axis), kBlockWarps * work.lane_labels) * work.lane_labels, 2);
}

/// Returns threadIdx.y through a shuffle, so that the compiler knows that all lanes agree and can use the uniform
/// registers.
__device__ __forceinline__ int warp_in_block() {
    return __shfl_sync(kAllLanes, threadIdx.y, 0);
}

/// A line of the picture, in whole chunks.
template <int V, Axis A>
class Line {
public:
    static constexpr int kStepX = axis_step(A).x;
    static constexpr int kStepY = axis_step(A).y;

    /// Returns the index of this warp's line in a launch on line_grid().
    __device__ __forceinline__ static int own_index() {
        const int block = blockIdx.x;
        // On the other axes, a block's lines are V apart, so that they share their quads in the cache.
        return A == kRows ? block * kBlockWarps + warp_in_block()
                          : (block / V * kBlockWarps + warp_in_block()) * V + block % V;
    }

    __device__ __forceinline__ Line(const Workspace& work, int line) : index(line) {
        if (A == kRows) {
            first_y_ = index;
            chunks = work.columns / kChunk;
        } else if (A == kColumns) {
            first_column_ = index;
            chunks = ceil_div(work.size.height, kChunk);
        } else {
            first_column_ = max(index - work.size.height + 1, 0) / kChunk * kChunk;
            first_y_ = A == kAntidiagonal ? index - first_column_ : work.size.height - 1 - index + first_column_;
            chunks = (min(index, work.columns - 1) - first_column_) / kChunk + 1;
        }
        checkpoints_ = reinterpret_cast<PackedCosts<V>*>(work.checkpoints[A]) +
                       (std::size_t(index) * work.checkpoints_per_line(A) + 2) * kWarpSize + threadIdx.x;
    }

    __device__ __forceinline__ int column(int chunk) const { return first_column_ + chunk * kChunk * kStepX; }
    __device__ __forceinline__ int y(int chunk) const { return first_y_ + chunk * kChunk * kStepY; }
    /// Returns the state with which the checkpoint pass entered the chunk.
    __device__ __forceinline__ PackedCosts<V>& checkpoint(int chunk) const { return checkpoints_[chunk * kWarpSize]; }
    /// Returns the state from which the path of that direction continues. The checkpoint pass leaves it at the middle.
    __device__ __forceinline__ PackedCosts<V>& frontier(bool forward) const { return checkpoint(forward ? -1 : -2); }
    /// Returns the number of chunks that the aggregation pass takes in that direction.
    __device__ __forceinline__ int half(bool forward) const { return forward ? chunks - chunks / 2 : chunks / 2; }

    int index;
    int chunks;

private:
    int first_column_ = 0;
    int first_y_ = 0;
    PackedCosts<V>* checkpoints_;
};

/// Returns the address of this lane's labels of a pixel in an axis's sums.
template <int V>
__device__ __forceinline__ PackedCosts<V>* sums_at(const Workspace& work, int axis, int column, int y) {
    return reinterpret_cast<PackedCosts<V>*>(work.sums[axis]) + std::ptrdiff_t(y * work.columns + column) * kWarpSize +
           threadIdx.x;
}

/// What a lane reads for one chunk.
template <int V, Axis A>
class ChunkInputs {
public:
    __device__ __forceinline__ ChunkInputs(const Workspace& work, const Line<V, A>& line, int chunk) {
        const int column = line.column(chunk);
        const int y = line.y(chunk);
        const int lane = threadIdx.x;
        const int pixel_step = line.kStepY * work.pixel_pitch + line.kStepX;
        pixel = __ldg(work.pixels + (y * work.pixel_pitch + column + min(lane, kChunk) * pixel_step));
        MIDVIEW_UNROLL
        for (int q = 0; q < kQuads; ++q) {
            // Along a row, the pixels share most of their right codes, and every fourth quad covers them all.
            const int i = q / (V / 4);
            const int dx = A == kRows ? 4 * q + 3 - V : i * line.kStepX - q % (V / 4) * 4;
            // The index is split so that all of a chunk's quads lie at fixed distances from one address.
            const uint4* start = work.quads + (work.quad_index<V>(A == kColumns ? column + dx : column & -V, y) - lane);
            quads_[q] = __ldg(start + work.quad_index<V>(A == kColumns ? 0 : dx, i * line.kStepY));
        }
    }

    /// Returns the right code that the chunk's pixel i pairs with at this lane's n-th label.
    __device__ __forceinline__ CensusCode right_code(int i, int n) const {
        const uint4 quad = quads_[A == kRows ? (i - n + V) / 4 : (i * V + n) / 4];
        const int k = (A == kRows ? 3 - i + n : n) & 3;
        return k == 0 ? quad.x : k == 1 ? quad.y : k == 2 ? quad.z : quad.w;
    }

    uint2 pixel;  ///< Lane i holds pixel i, up to and including the next chunk's first.

private:
    static constexpr int kQuads = A == kRows ? (kChunk + V) / 4 : kChunk * V / 4;
    uint4 quads_[kQuads];
};

/// Calls `body(std::true_type)` if a match of the chunk leaves the picture or the chunk starts in the padding, and
/// otherwise `body(std::false_type)`. The border tests are thus compiled out of nearly all the work.
template <Axis A, class Body>
__device__ __forceinline__ void split_by_border(const Workspace& work, int column, Body body) {
    const int x = column - work.left_padding;
    const DisparityRange range = work.config.range;
    if (x >= max(range.max, 0) && x + (kChunk - 1) * axis_step(A).x - range.min < work.size.width) {
        body(std::false_type{});
    } else {
        body(std::true_type{});
    }
}

/// A mask for each of a lane's labels, which is all ones if the label lies past the range. It costs nothing to apply,
/// because it becomes the third input of the census XOR.
template <int V>
struct PaddingLabels {
    Word mask[V];

    __device__ __forceinline__ explicit PaddingLabels(const Workspace& work) {
        MIDVIEW_UNROLL
        for (int n = 0; n < V; ++n) {
            // Without the shuffle, the assembler would treat the mask as a predicate and spend a select on every cell.
            mask[n] = __shfl_xor_sync(kAllLanes, V * int(threadIdx.x ^ 1) + n < work.config.range.count() ? 0 : ~0u, 1);
        }
    }
};

/// A chunk's matching costs and penalties, in registers. The constructor computes the census costs.
template <int V>
class Chunk {
public:
    template <Axis A, bool AtBorder>
    __device__ __forceinline__ Chunk(const Workspace& work, const ChunkInputs<V, A>& inputs,
                                     const PaddingLabels<V>& padding_labels, int column, std::bool_constant<AtBorder>)
        : p1_(work.config.p1 * kBothHalves) {
        const Word own_extra = __byte_perm(inputs.pixel.y, 0, 0x4040 + 0x101 * A) - p1_;
        MIDVIEW_UNROLL
        for (int i = 0; i <= kChunk; ++i) extra_[i] = __shfl_sync(kAllLanes, own_extra, i);
        MIDVIEW_UNROLL
        for (int i = 0; i < kChunk; ++i) {
            const CensusCode left = __shfl_sync(kAllLanes, inputs.pixel.x, i);
            const int x = column - work.left_padding + i * axis_step(A).x;
            const auto cost = [&](int n) -> Word {
                const unsigned right_x = x - work.config.range.min - V * int(threadIdx.x) - n;
                const bool outside = AtBorder && right_x >= unsigned(work.size.width);
                return __popc((outside ? kNeutralBits : left ^ inputs.right_code(i, n)) | padding_labels.mask[n]);
            };
            const Word padding = AtBorder && A == kRows && x < 0 ? kPaddingCost * kBothHalves : 0;
            MIDVIEW_UNROLL
            for (int r = 0; r < V / 2; ++r) costs_[i].pair[r] = join_halves(cost(r + V / 2), cost(r)) + padding;
        }
    }

    /// Advances `path` through the chunk, and calls `visit(pixel, offset)` after each step.
    template <bool Forward, class Visit>
    __device__ __forceinline__ void walk(LanePath<V>& path, Visit visit) const {
        MIDVIEW_UNROLL
        for (int n = 0; n < kChunk; ++n) {
            const int i = Forward ? n : kChunk - 1 - n;
            visit(i, path.advance(costs_[i], p1_, extra_[Forward ? i : i + 1]));
        }
    }

private:
    static constexpr CensusCode kNeutralBits = (1u << kNeutralCensusCost) - 1;
    /// The cost of a padding column exceeds any real sum, so that no right pixel takes the padding for its match.
    static constexpr Word kPaddingCost = 1024;

    LaneCosts<V> costs_[kChunk];
    Word p1_;
    Word extra_[kChunk + 1];  ///< P2 - P1 between the pixels i - 1 and i.
};

/// Aggregates the chunks from `begin` to before `end`, counted from the middle, and returns the path's state. For each
/// chunk it calls `sink.begin(column, y)`, then `sink.take(pixel, sum of both paths)` in path order, then
/// `sink.end(column)`.
template <bool Forward, int V, Axis A, class Sink>
__device__ __forceinline__ PackedCosts<V> aggregate_chunks(const Workspace& work, const Line<V, A>& line, int begin,
                                                           int end, Sink& sink) {
    constexpr int step = Forward ? 1 : -1;
    const int innermost = line.chunks / 2 - (Forward ? 0 : 1);
    const int stop = innermost + step * end;
    int c = innermost + step * begin;
    const PaddingLabels<V> padding_labels(work);
    LanePath<V> path(line.frontier(Forward));
    PackedCosts<V> saved = line.checkpoint(c);
#pragma unroll 1
    for (ChunkInputs next(work, line, c); c != stop; c += step) {
        split_by_border<A>(work, line.column(c), [&](auto at_border) {
            sink.begin(line.column(c), line.y(c));
            LanePath<V> opposite(saved);
            const Chunk<V> chunk(work, next, padding_labels, line.column(c), at_border);
            // The branch keeps the compiler from moving these prefetches later. The rows are faster without the branch.
            const int following = A == kRows && c + step == stop ? c : c + step;
            if (A == kRows || following != stop) {
                saved = line.checkpoint(following);
                next = ChunkInputs(work, line, following);
            }
            LaneCosts<V> sums[kChunk];
            Word offsets[kChunk];
            chunk.template walk<!Forward>(opposite, [&](int i, Word offset) {
                sums[i] = opposite.costs();
                offsets[i] = offset;
            });
            chunk.template walk<Forward>(path, [&](int i, Word offset) {
                MIDVIEW_UNROLL
                for (int r = 0; r < V / 2; ++r) sums[i].pair[r] += path.costs().pair[r] - (offset + offsets[i]);
                sink.take(i, sums[i]);
            });
        });
        path.rebase();
        sink.end(line.column(c));
    }
    return path.rebase();
}

/// Runs one path from an end of the line to its middle, and stores its state at the start of every chunk.
template <bool Forward, int V, Axis A>
__device__ __forceinline__ void checkpoint_half(const Workspace& work, const Line<V, A>& line) {
    // There are few rows, so they load a chunk ahead. The other axes have enough warps to hide the latency.
    constexpr bool loads_ahead = A == kRows;
    constexpr int step = Forward ? 1 : -1;
    const int stop = line.chunks / 2 - (Forward ? 0 : 1);
    int c = Forward ? 0 : line.chunks - 1;
    const PaddingLabels<V> padding_labels(work);
    LanePath<V> path;
#pragma unroll 1
    for (ChunkInputs next(work, line, c); c != stop; c += step) {
        split_by_border<A>(work, line.column(c), [&](auto at_border) {
            const Chunk<V> chunk(work, loads_ahead ? next : ChunkInputs(work, line, c), padding_labels, line.column(c),
                                 at_border);
            if (loads_ahead) next = ChunkInputs(work, line, c + step != stop ? c + step : c);
            line.checkpoint(c) = path.rebase();
            chunk.template walk<Forward>(path, [](int, Word) {});
        });
    }
    line.frontier(Forward) = path.rebase();
    if (A == kRows && threadIdx.x == 0) {
        work.frontier_ready[2 * line.index + Forward] = 0;
        if (Forward && line.index == 0) *work.started_blocks = 0;
    }
}

/// One warp takes half of a line, and each lane V labels.
template <int V, Axis A>
__global__ void __launch_bounds__(kWarpSize* kBlockWarps, (V == 4 ? 32 : 20) / kBlockWarps)
    checkpoint_kernel(const __grid_constant__ Workspace work) {
    const Line<V, A> line(work, Line<V, A>::own_index());
    if (line.index >= work.lines(A)) return;
    blockIdx.y == 1 ? checkpoint_half<true>(work, line) : checkpoint_half<false>(work, line);
}

template <int V>
constexpr void (*kCheckpointKernels[])(Workspace) = {checkpoint_kernel<V, kRows>, checkpoint_kernel<V, kColumns>,
                                                     checkpoint_kernel<V, kDiagonal>,
                                                     checkpoint_kernel<V, kAntidiagonal>};

/// Writes the checkpoints of an axis.
inline void checkpoint_pass(const Device& device, const Workspace& work, Axis axis) {
    const auto kernel = work.lane_labels == 4 ? kCheckpointKernels<4>[axis] : kCheckpointKernels<8>[axis];
    kernel<<<line_grid(work, axis), dim3(kWarpSize, kBlockWarps), 0, device.stream()>>>(work);
    check_launch("sgm::checkpoint_pass");
}

/// The sink of aggregate_chunks() for every axis but the rows.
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

/// One warp takes half of a line, and each lane V labels. Replaying a path takes more registers, so fewer warps fit.
template <int V, Axis A>
__global__ void __launch_bounds__(kWarpSize* kBlockWarps, (V == 4 ? 16 : 12) / kBlockWarps)
    aggregation_kernel(const __grid_constant__ Workspace work) {
    const Line<V, A> line(work, Line<V, A>::own_index());
    const bool forward = blockIdx.y == 1;
    if (line.index >= work.lines(A) || line.half(forward) == 0) return;
    StoreSums<V, A> sink{work};
    forward ? aggregate_chunks<true>(work, line, 0, line.half(true), sink)
            : aggregate_chunks<false>(work, line, 0, line.half(false), sink);
}

template <int V>
constexpr void (*kAggregationKernels[])(Workspace) = {
    nullptr, aggregation_kernel<V, kColumns>, aggregation_kernel<V, kDiagonal>, aggregation_kernel<V, kAntidiagonal>};

/// Writes the sums of an axis other than the rows, after its checkpoint pass.
inline void aggregation_pass(const Device& device, const Workspace& work, Axis axis) {
    const auto kernel = work.lane_labels == 4 ? kAggregationKernels<4>[axis] : kAggregationKernels<8>[axis];
    kernel<<<line_grid(work, axis), dim3(kWarpSize, kBlockWarps), 0, device.stream()>>>(work);
    check_launch("sgm::aggregation_pass");
}

}  // namespace midview::sgm::fused
