// The unit of the fused engine's work: half of a line of the picture, and the census costs along it.
#pragma once

#include <type_traits>

#include "stereo/sgm/fused/workspace.cuh"

namespace midview::sgm::fused {

/// The step from a line's middle outwards, in the arrays' rows. `Planes` is Workspace::quad_planes, if the course
/// crosses rows. Each course has code of its own.
template <int X, int Y, int Planes = 0>
struct Course {
    static constexpr int kX = X;
    static constexpr int kY = Y;
    static constexpr bool kInRow = Y == 0;
    static constexpr int kQuadStride = (Planes + X) * kTileQuads;
    static constexpr int kCellStride = X * kBandRows + Y;
};
using Rightwards = Course<1, 0>;
using Leftwards = Course<-1, 0>;

/// Returns the number of warps that follow all lines of an axis in one direction.
template <class S>
MIDVIEW_HD int warps_for(const Workspace& work, Axis axis) {
    if (axis == kRows) return ceil_div(work.size.height, S::kLines);
    const int lines = work.size.width + (axis == kColumns ? 0 : work.size.height - 1);
    return round_up(lines, S::kLaneLabels * S::kLines) / S::kLines;
}

/// The half line that this lane's group follows. Its chunks, and the pixels of each, are numbered from the line's
/// middle outwards. All groups of a warp have the same number of chunks.
template <class S, class C>
class HalfLine {
public:
    /// Makes a half of one of the neighbouring rows that the warp with that number follows.
    __device__ __forceinline__ HalfLine(const Workspace& work, int warp)
        : axis_(kRows), forward_(C::kX > 0), index_(warp * S::kLines + S::line()) {
        const int all = ceil_div(work.size.width, S::kChunk);
        const int middle = work.config.paths == 1 ? 0 : all / 2;  // A single path runs from the left edge.
        start_ = {middle * S::kChunk - !forward_, work.fold(index_)};
        chunks_ = forward_ ? all - middle : middle;
    }

    /// Makes the lower or the upper half of a line of another axis. A warp's lines are V apart, so that they read
    /// mostly the same quads. Consecutive warps' lines are 4 or 2 apart, so that they find each other's quads in the
    /// cache.
    __device__ __forceinline__ HalfLine(const Workspace& work, Axis axis, bool lower, int warp)
        : axis_(C::kX == 0 ? kColumns : axis), forward_(lower) {
        constexpr int V = S::kLaneLabels, kApart = V % 4 == 0 ? 4 : 2, kSharing = V / kApart;
        const int first_line = warp / V * V * S::kLines + warp % kSharing * kApart + warp % V / kSharing;
        index_ = first_line + S::line() * V;

        // The warp's lines start from these columns at the middle, which may lie outside the picture.
        const auto [width, height] = work.size;
        const int leftmost =
            first_line - (axis_ == kDiagonal ? height - 1 : 0) + forward_step(axis_).x * (work.upper_rows - !lower);
        const int rightmost = leftmost + (S::kLines - 1) * V;
        const int entry = C::kX == 0 ? 0 : max(C::kX > 0 ? -rightmost : leftmost - (width - 1), 0);
        const int rows = lower ? height - work.upper_rows : work.upper_rows;
        const int exit = C::kX == 0 ? rows : min(C::kX > 0 ? width - leftmost : rightmost + 1, rows);
        const int skipped = entry / S::kChunk * S::kChunk;
        start_ = {leftmost + S::line() * V + C::kX * skipped, (lower ? work.upper_rows : 0) + skipped};
        chunks_ = exit > entry ? ceil_div(exit - skipped, S::kChunk) : 0;
    }

    __device__ __forceinline__ int chunks() const { return chunks_; }
    __device__ __forceinline__ int x(int chunk, int pixel) const {
        return start_.x + (chunk * S::kChunk + pixel) * C::kX;
    }
    /// Returns a row of the arrays.
    __device__ __forceinline__ int row(int chunk, int pixel) const {
        return start_.y + (chunk * S::kChunk + pixel) * C::kY;
    }
    /// Returns the row of the picture, for a line that lies in one.
    __device__ __forceinline__ int y() const { return index_; }

    /// Returns a pixel's cell in the sums of an axis.
    __device__ __forceinline__ Cell<S> sums(const Workspace& work, int axis, int chunk, int pixel) const {
        return Cell<S>(work.cells[axis], work.cell_index(x(chunk, 0), row(chunk, 0))) + pixel * C::kCellStride;
    }
    __device__ __forceinline__ Cell<S> own_sums(const Workspace& work, int chunk, int pixel) const {
        return sums(work, axis_, chunk, pixel);
    }
    /// Returns the state with which the inward path enters a chunk.
    __device__ __forceinline__ Cell<S> checkpoint(const Workspace& work, int chunk) const {
        return C::kInRow ? Cell<S>(work.cells[kRows], chunk_index(work, chunk)) : own_sums(work, chunk, 0);
    }
    /// Returns the inward path's offset at the chunk's pixel with this lane's number.
    __device__ __forceinline__ std::uint16_t& inward_offset(const Workspace& work, int chunk) const {
        return work.offsets[axis_][chunk_index(work, chunk) * S::kChunk + S::lane() % S::kChunk];
    }
    /// Returns the state from which the outward path continues.
    __device__ __forceinline__ Cell<S> frontier(const Workspace& work) const {
        return {work.frontiers[axis_], 2u * index_ + forward_};
    }
    /// Returns the frontier of the line's other half, which is where this half's inward path goes on.
    __device__ __forceinline__ Cell<S> opposite_frontier(const Workspace& work) const {
        return {work.frontiers[axis_], 2u * index_ + !forward_};
    }

    /// Returns the entry of Workspace::pixels for the chunk's pixel with this lane's number.
    __device__ __forceinline__ uint2 load_own_pixel(const Workspace& work, int chunk) const {
        const int pixel = S::lane() % S::kChunk;
        return __ldg(work.pixels[C::kX != 0 && C::kY != 0] + work.pixel_index(x(chunk, pixel), row(chunk, pixel)));
    }
    /// Returns, in both halves of a word, the P2 with which a path of either direction reaches that pixel.
    __device__ __forceinline__ Word jump_penalty(uint2 pixel, bool inwards) const {
        return __byte_perm(pixel.y, 0, 0x4040 + 0x101 * (axis_ % 2 * 2 + (inwards == forward_)));
    }

private:
    /// Returns a number that no other chunk of the axis has.
    __device__ __forceinline__ unsigned chunk_index(const Workspace& work, int chunk) const {
        return C::kInRow ? work.pixel_index(x(chunk, 0), row(chunk, 0)) / S::kChunk
                         : work.pixel_index(x(chunk, 0), unsigned(row(chunk, 0)) / S::kChunk);
    }

    Axis axis_;
    bool forward_;
    int index_;
    Step start_;
    int chunks_;
};

/// What a lane reads for one chunk. It is loaded a pixel at a time, so that the loads can be spread over the work on
/// the previous chunk and take the registers that this work frees.
template <class S, class C>
class ChunkInputs {
public:
    using Line = HalfLine<S, C>;

    ChunkInputs() = default;
    __device__ __forceinline__ ChunkInputs(const Workspace& work, const Line& line, int chunk) {
        MIDVIEW_UNROLL
        for (int i = S::kChunk - 1; i >= 0; --i) load(work, line, chunk, i);
    }

    /// Loads what pixel i needs. The pixels must be loaded from the outermost inwards.
    __device__ __forceinline__ void load(const Workspace& work, const Line& line, int chunk, int i) {
        const auto quad = [&](int x) { return work.quads + work.quad_index<V>(x, line.row(chunk, 0), S::lane()); };
        if (i == S::kChunk - 1) pixel = line.load_own_pixel(work, chunk);
        if constexpr (C::kInRow) {
            // Along a row, the pixels share most of their right codes, and every fourth quad covers them all.
            MIDVIEW_UNROLL
            for (int q = 0; i == S::kChunk - 1 && q < kQuads; ++q)
                quads_[q] = __ldg(quad(line.x(chunk, kRightmost) - 4 * q));
        } else {
            // The planes continue rightwards only, so the addresses are counted from the chunk's leftmost column.
            constexpr int kBack = C::kX < 0 ? S::kChunk - 1 : 0;
            MIDVIEW_UNROLL
            for (int q = 0; q < kPixelQuads; ++q) {
                const uint4* first = quad(line.x(chunk, kBack) - 4 * q) + kBack * kTileQuads;
                quads_[i * kPixelQuads + q] = __ldg(first + i * C::kQuadStride);
            }
        }
    }

    /// Returns the right code that the chunk's pixel i pairs with at this lane's n-th label.
    __device__ __forceinline__ CensusCode right_code(int i, int n) const {
        const int index = (C::kInRow ? abs(kRightmost - i) : i * kPixelQuads * 4) + n;
        const uint4 quad = quads_[index / 4];
        return index % 4 == 0 ? quad.x : index % 4 == 1 ? quad.y : index % 4 == 2 ? quad.z : quad.w;
    }

    uint2 pixel;  ///< Lane i of a group holds pixel i.

private:
    static constexpr int V = S::kLaneLabels;
    static constexpr int kRightmost = C::kX > 0 ? S::kChunk - 1 : 0;
    static constexpr int kPixelQuads = ceil_div(V, 4);
    static constexpr int kQuads = C::kInRow ? S::kChunk / 4 + kPixelQuads : S::kChunk * kPixelQuads;

    uint4 quads_[kQuads];
};

/// Computes a lane's census costs.
template <class S>
class CensusCosts {
public:
    __device__ __forceinline__ explicit CensusCosts(const Workspace& work) {
        MIDVIEW_UNROLL
        for (int n = 0; n < V; ++n) {
            // Without the shuffle, the assembler would treat the mask as a predicate and spend a select on every cell.
            past_range[n] =
                __shfl_xor_sync(kAllLanes, V * (S::lane() ^ 1) + n < work.config.range.count() ? 0 : ~0u, 1);
        }
    }

    /// Calls `visit(pixel, its costs)` for a chunk's pixels, from the outermost inwards. The code exists twice, so that
    /// only chunks with a match that leaves the picture pay for the border tests.
    template <class C, class Visit>
    __device__ __forceinline__ void for_each_pixel_inwards(const Workspace& work, const HalfLine<S, C>& line, int chunk,
                                                           const ChunkInputs<S, C>& inputs, Visit visit) const {
        const DisparityRange range = work.config.range;
        const auto visit_all = [&](auto at_border) {
            MIDVIEW_UNROLL
            for (int i = S::kChunk - 1; i >= 0; --i) {
                const CensusCode left = __shfl_sync(kAllLanes, inputs.pixel.x, i, S::kLanes);
                const auto cost = [&](int n) -> Word {
                    const unsigned right_x = line.x(chunk, i) - range.min - V * S::lane() - n;
                    const bool outside = at_border && right_x >= unsigned(work.size.width);
                    return __popc((outside ? kNeutralBits : left ^ inputs.right_code(i, n)) | past_range[n]);
                };
                typename S::Costs costs;
                MIDVIEW_UNROLL
                for (int r = 0; r < V / 2; ++r) costs.pair[r] = join_halves(cost(r + V / 2), cost(r));
                visit(i, costs);
            }
        };
        const int inner = line.x(chunk, 0), outer = line.x(chunk, S::kChunk - 1);
        if (__all_sync(kAllLanes,
                       min(min(inner, outer) - range.max, work.size.width - 1 + range.min - max(inner, outer)) >= 0)) {
            visit_all(std::false_type{});
        } else {
            visit_all(std::true_type{});
        }
    }

    /// A mask for each of the lane's labels, which is all ones if the label lies past the range. It is free to apply,
    /// as the third input of the XOR. Such a label has the highest cost, so its sum is never below the last real one's.
    Word past_range[S::kLaneLabels];

private:
    static constexpr int V = S::kLaneLabels;
    static constexpr CensusCode kNeutralBits = (1u << kNeutralCensusCost) - 1;
};

}  // namespace midview::sgm::fused
