// How the fused engine sums the two opposite paths of an axis without storing either. A warp takes half of a line.
//
//   scout  walks from the line's end to its middle, and keeps only the path's state at every chunk;
//   sweep  carries on from the middle outwards. In each chunk it replays the opposite path from its checkpoint into
//          registers, so that both paths share one set of census costs.
//
// The sum of two paths fits a byte, so an axis writes one byte a cell, once. The rows go last and write nothing.
#pragma once

#include <type_traits>

#include "stereo/sgm/fused/workspace.hpp"
#include "stereo/sgm/lane_path.cuh"

namespace midview::sgm::fused {

/// Lines a block.
inline constexpr int kBlockWarps = 4;

/// The grid's y is the half of the line.
inline dim3 walk_grid(const Workspace& work, Axis axis) {
    return dim3(ceil_div(work.lines(axis), kBlockWarps * work.lane_labels) * work.lane_labels, 2);
}

/// Through a shuffle, so that the compiler knows that all lanes agree and can use the uniform registers.
__device__ __forceinline__ int warp_in_block() {
    return __shfl_sync(kAllLanes, threadIdx.y, 0);
}

/// A line of the picture, in whole chunks.
template <int V, Axis A>
class Line {
public:
    static constexpr int kStepX = axis_step(A).x;
    static constexpr int kStepY = axis_step(A).y;

    /// The line of this warp in a launch on walk_grid().
    __device__ __forceinline__ static int own_index() {
        const int block = blockIdx.x;
        // Across the rows, a block's lines are V apart, so that they share their quads in the cache.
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
            first_y_ = A == kRising ? index - first_column_ : work.size.height - 1 - index + first_column_;
            chunks = (min(index, work.columns - 1) - first_column_) / kChunk + 1;
        }
        checkpoints_ = reinterpret_cast<PackedCosts<V>*>(work.checkpoints[A]) +
                       (std::size_t(index) * work.checkpoints_a_line(A) + 2) * kWarpSize + threadIdx.x;
    }

    __device__ __forceinline__ int column(int chunk) const { return first_column_ + chunk * kChunk * kStepX; }
    __device__ __forceinline__ int y(int chunk) const { return first_y_ + chunk * kChunk * kStepY; }
    /// The scout's path as it enters the chunk.
    __device__ __forceinline__ PackedCosts<V>& checkpoint(int chunk) const { return checkpoints_[chunk * kWarpSize]; }
    /// The path of that direction where its sweep is to go on: at first, the middle.
    __device__ __forceinline__ PackedCosts<V>& frontier(bool forward) const { return checkpoint(forward ? -1 : -2); }
    /// How many chunks the sweep of that direction takes.
    __device__ __forceinline__ int half(bool forward) const { return forward ? chunks - chunks / 2 : chunks / 2; }

    int index;
    int chunks;

private:
    int first_column_ = 0;
    int first_y_ = 0;
    PackedCosts<V>* checkpoints_;
};

/// This lane's cell in an axis's sums.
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
            // Along a row the pixels' labels overlap, and every fourth quad covers them all.
            const int i = q / (V / 4);
            const int dx = A == kRows ? 4 * q + 3 - V : i * line.kStepX - q % (V / 4) * 4;
            // Split so that all of a chunk's quads lie at fixed distances from one address.
            const uint4* start = work.quads + (work.quad_index<V>(A == kColumns ? column + dx : column & -V, y) - lane);
            quads_[q] = __ldg(start + work.quad_index<V>(A == kColumns ? 0 : dx, i * line.kStepY));
        }
    }

    /// The code that the chunk's pixel i meets at this lane's n-th label.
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

/// Calls `body(std::true_type)` if some label of the chunk leaves the picture or the range, or the chunk starts in the
/// padding, and else `body(std::false_type)`. So the test for these is compiled out of nearly all the work.
template <Axis A, class Body>
__device__ __forceinline__ void split_by_border(const Workspace& work, int column, Body body) {
    const int x = column - work.lead;
    const DisparityRange range = work.rules.range;
    if (x >= max(range.max, 0) && x + (kChunk - 1) * axis_step(A).x - range.min < work.size.width) {
        body(std::false_type{});
    } else {
        body(std::true_type{});
    }
}

/// For each of a lane's labels, all ones if it lies past the range. The third input of the XOR, and so free.
template <int V>
struct SpareLabels {
    Word mask[V];

    __device__ __forceinline__ explicit SpareLabels(const Workspace& work) {
        MIDVIEW_UNROLL
        for (int n = 0; n < V; ++n) {
            // Through a shuffle, or the assembler sees a predicate in it and spends a select on every cell.
            mask[n] = __shfl_xor_sync(kAllLanes, V * int(threadIdx.x ^ 1) + n < work.rules.range.count() ? 0 : ~0u, 1);
        }
    }
};

/// A chunk's costs and penalties, in registers.
template <int V>
class Chunk {
public:
    template <Axis A, bool AtBorder>
    __device__ __forceinline__ Chunk(const Workspace& work, const ChunkInputs<V, A>& inputs,
                                     const SpareLabels<V>& spare, int column, std::bool_constant<AtBorder>)
        : p1_(work.rules.p1 * kBothHalves) {
        const Word own_extra = __byte_perm(inputs.pixel.y, 0, 0x4040 + 0x101 * A) - p1_;
        MIDVIEW_UNROLL
        for (int i = 0; i <= kChunk; ++i) extra_[i] = __shfl_sync(kAllLanes, own_extra, i);
        MIDVIEW_UNROLL
        for (int i = 0; i < kChunk; ++i) {
            const CensusCode left = __shfl_sync(kAllLanes, inputs.pixel.x, i);
            const int x = column - work.lead + i * axis_step(A).x;
            const auto cost = [&](int n) -> Word {
                const unsigned right_x = x - work.rules.range.min - V * int(threadIdx.x) - n;
                const bool outside = AtBorder && right_x >= unsigned(work.size.width);
                return __popc((outside ? kNeutralBits : left ^ inputs.right_code(i, n)) | spare.mask[n]);
            };
            const Word padding = AtBorder && A == kRows && x < 0 ? kPaddingCost * kBothHalves : 0;
            MIDVIEW_UNROLL
            for (int r = 0; r < V / 2; ++r) costs_[i].pair[r] = join_halves(cost(r + V / 2), cost(r)) + padding;
        }
    }

    /// Calls `visit(pixel, offset)` after each step.
    template <bool Forward, class Visit>
    __device__ __forceinline__ void walk(LanePath<V>& path, Visit visit) const {
        MIDVIEW_UNROLL
        for (int n = 0; n < kChunk; ++n) {
            const int i = Forward ? n : kChunk - 1 - n;
            visit(i, path.advance(costs_[i], p1_, extra_[Forward ? i : i + 1]));
        }
    }

private:
    static constexpr CensusCode kNeutralBits = (1u << kNeutralCost) - 1;
    /// More than all paths can add up to, so that no right pixel takes the padding for its match.
    static constexpr Word kPaddingCost = 1024;

    LaneCosts<V> costs_[kChunk];
    Word p1_;
    Word extra_[kChunk + 1];  ///< P2 - P1 between the pixels i - 1 and i.
};

/// Sweeps the chunks from `begin` to before `end`, counted from the middle, and returns the path's state. For each it
/// calls `sink.begin(column, y)`, `sink.take(pixel, sum of both paths)` in walking order, and `sink.end(column)`.
template <bool Forward, int V, Axis A, class Sink>
__device__ __forceinline__ PackedCosts<V> sweep_chunks(const Workspace& work, const Line<V, A>& line, int begin,
                                                       int end, Sink& sink) {
    constexpr int step = Forward ? 1 : -1;
    const int innermost = line.chunks / 2 - (Forward ? 0 : 1);
    const int stop = innermost + step * end;
    int c = innermost + step * begin;
    const SpareLabels<V> spare(work);
    LanePath<V> path(line.frontier(Forward));
    PackedCosts<V> saved = line.checkpoint(c);
#pragma unroll 1
    for (ChunkInputs next(work, line, c); c != stop; c += step) {
        split_by_border<A>(work, line.column(c), [&](auto at_border) {
            sink.begin(line.column(c), line.y(c));
            LanePath<V> opposite(saved);
            const Chunk<V> chunk(work, next, spare, line.column(c), at_border);
            // The branch keeps the compiler from sinking these early loads; the rows are faster without it.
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

}  // namespace midview::sgm::fused
