// The fused engine's first pass: the census transform of both eyes, and P2 for every edge between left pixels.
#pragma once

#include "core/cuda.hpp"
#include "core/warp.cuh"
#include "stereo/sgm/fused/workspace.cuh"

namespace midview::sgm::fused {

inline constexpr int kThreadPixels = 4;
inline constexpr int kCensusBlockRows = 8;
/// A block writes the columns of 31 lanes. Lane 0 only supplies the three earlier codes that lane 1's quads need.
inline constexpr int kCensusBlockColumns = kThreadPixels * (kWarpSize - 1);
inline constexpr int kTileWords = kWarpSize + 2;
inline constexpr int kTileRows = kCensusBlockRows + 2 * kCensusRadiusY;

/// A thread's view of the block's grey tile in shared memory, in which one word holds the thread's four pixels.
struct Neighbours {
    const std::uint32_t (*tile)[kTileWords];

    __device__ int operator()(int dx, int dy) const {
        const std::uint32_t word =
            tile[threadIdx.y + kCensusRadiusY + dy][threadIdx.x + (dx + kThreadPixels) / kThreadPixels];
        return int(__byte_perm(word, 0, 0x4440 + (dx + kThreadPixels) % kThreadPixels));
    }
};

/// Returns the four bytes of P2 that Workspace::pixels holds for the thread's pixel i, which lies at (x, y).
__device__ inline std::uint32_t edge_penalties(const Workspace& work, const std::uint8_t* penalties, Neighbours grey,
                                               int first_axis, int i, int x, int y) {
    std::uint32_t edges = 0;
    MIDVIEW_UNROLL
    for (int edge = 0; edge < 4; ++edge) {
        const Step step = forward_step(first_axis + edge / 2);
        const int dx = edge % 2 == 0 ? -step.x : step.x, dy = edge % 2 == 0 ? -step.y : step.y;
        if (unsigned(x + dx) < unsigned(work.size.width) && unsigned(y + dy) < unsigned(work.size.height)) {
            edges |= penalties[abs(grey(i, 0) - grey(i + dx, dy))] << 8 * edge;
        }
    }
    return edges;
}

/// Each thread takes four neighbouring pixels, so that their census windows share loads. The grid's z is the eye.
template <int V>
__global__ void __launch_bounds__(kWarpSize* kCensusBlockRows)
    census_kernel(const __grid_constant__ Workspace work, GreyPair eyes) {
    __shared__ std::uint32_t tile[kTileRows][kTileWords];
    __shared__ std::uint8_t penalties[kWarpSize * kCensusBlockRows];
    static_assert(sizeof(penalties) == 256, "one thread for each grey step");

    const bool right = blockIdx.z == 1;
    const int thread = threadIdx.y * kWarpSize + threadIdx.x;
    const int block_x = blockIdx.x * kCensusBlockColumns - kThreadPixels - work.margin - (right ? work.labels : 0);
    const int end_x = work.padded.width - work.margin;
    if (block_x + kThreadPixels >= end_x) return;
    const int tile_x = block_x - kThreadPixels - (right ? work.config.range.min : 0);
    const ImageView<const Grey> eye = right ? eyes.right : eyes.left;
    if (!right) penalties[thread] = work.config.jump_penalty(thread);
    if (thread < kThreadPixels * kTileWords) {
        MIDVIEW_UNROLL
        for (int row = 0; row < kTileRows; ++row) {
            reinterpret_cast<Grey*>(tile[row])[thread] =
                __ldg(&eye.clamped(tile_x + thread, blockIdx.y * kCensusBlockRows - kCensusRadiusY + row));
        }
    }
    __syncthreads();

    const Neighbours grey{tile};
    CensusCode own[kThreadPixels];
    CensusCode before[kThreadPixels];
    MIDVIEW_UNROLL
    for (int i = 0; i < kThreadPixels; ++i) {
        own[i] = census_code([&](int dx, int dy) { return grey(i + dx, dy); });
        before[i] = __shfl_up_sync(kAllLanes, own[i], 1);
    }
    const int x = block_x + kThreadPixels * threadIdx.x;
    const int y = blockIdx.y * kCensusBlockRows + threadIdx.y;
    if (threadIdx.x == 0 || x >= end_x) return;

    if (right) {
        const auto code = [&](int i) { return i < 0 ? before[kThreadPixels + i] : own[i]; };
        MIDVIEW_UNROLL
        for (int i = 0; i < kThreadPixels; ++i) {
            const unsigned column = x + i + work.margin + work.labels;
            for (int copy = 0; column % V + copy * V < min(work.quad_planes, column + 1); ++copy) {
                work.quads[work.quad_index<V>(x + i, work.fold(y), copy) + copy * V * kTileQuads] = {
                    code(i), code(i - 1), code(i - 2), code(i - 3)};
            }
        }
        return;
    }
    MIDVIEW_UNROLL
    for (int axis = 0; axis < kMaxAxes; axis += 2) {
        if (axis >= work.axes()) break;
        const auto edges = [&](int i) { return edge_penalties(work, penalties, grey, axis, i, x + i, y); };
        auto* pixel_pairs = reinterpret_cast<uint4*>(&work.pixels[axis / 2][work.pixel_index(x, work.fold(y))]);
        pixel_pairs[0] = {own[0], edges(0), own[1], edges(1)};
        pixel_pairs[1] = {own[2], edges(2), own[3], edges(3)};
    }
}

template <class S>
void census_pass(const Device& device, const Workspace& work, GreyPair grey) {
    static_assert(kCensusBlockRows == kBandRows, "the blocks cover the padded rows exactly");
    const dim3 grid(ceil_div(work.padded.width + work.labels, kCensusBlockColumns),
                    work.padded.height / kCensusBlockRows, 2);
    census_kernel<S::kLaneLabels><<<grid, dim3(kWarpSize, kCensusBlockRows), 0, device.stream()>>>(work, grey);
    check_launch("sgm::census_pass");
}

}  // namespace midview::sgm::fused
