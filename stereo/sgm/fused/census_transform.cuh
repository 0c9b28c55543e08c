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

/// Returns P2 for the edges that lead to the thread's pixel i, a byte for each axis. An edge from outside has 0.
__device__ inline std::uint32_t edge_penalties(const Workspace& work, const std::uint8_t* penalties, Neighbours grey,
                                               int i, int x, int y) {
    std::uint32_t edges = 0;
    MIDVIEW_UNROLL
    for (int axis = 0; axis < kMaxAxes; ++axis) {
        const Step step = axis_step(axis);
        if (x >= step.x && unsigned(y - step.y) < unsigned(work.size.height)) {
            edges |= penalties[abs(grey(i, 0) - grey(i - step.x, -step.y))] << 8 * axis;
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
    const int block_column = blockIdx.x * kCensusBlockColumns - kThreadPixels - (right ? work.labels() : 0);
    if (block_column + kThreadPixels >= work.columns) return;
    const int block_x = block_column - work.left_padding - (right ? work.config.range.min : 0);
    const ImageView<const Grey> eye = right ? eyes.right : eyes.left;
    if (!right) penalties[thread] = work.config.jump_penalty(thread);
    if (thread < kThreadPixels * kTileWords) {
        MIDVIEW_UNROLL
        for (int row = 0; row < kTileRows; ++row) {
            reinterpret_cast<Grey*>(tile[row])[thread] = __ldg(
                &eye.clamped(block_x - kThreadPixels + thread, blockIdx.y * kCensusBlockRows - kCensusRadiusY + row));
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
    const int column = block_column + kThreadPixels * threadIdx.x;
    const int y = blockIdx.y * kCensusBlockRows + threadIdx.y;
    if (threadIdx.x == 0 || column >= work.columns || y >= work.size.height) return;

    if (right) {
        const auto code = [&](int i) { return i < 0 ? before[kThreadPixels + i] : own[i]; };
        MIDVIEW_UNROLL
        for (int i = 0; i < kThreadPixels; ++i) {
            work.quads[work.quad_index<V>(column + i, y)] = {code(i), code(i - 1), code(i - 2), code(i - 3)};
        }
    } else {
        const auto edges = [&](int i) {
            return edge_penalties(work, penalties, grey, i, column + i - work.left_padding, y);
        };
        auto* pixel_pairs = reinterpret_cast<uint4*>(&work.pixels[y * work.pixel_pitch + column]);
        pixel_pairs[0] = {own[0], edges(0), own[1], edges(1)};
        pixel_pairs[1] = {own[2], edges(2), own[3], edges(3)};
    }
}

inline void census_pass(const Device& device, const Workspace& work, GreyPair grey) {
    const dim3 grid(ceil_div(work.columns + work.labels(), kCensusBlockColumns),
                    ceil_div(work.size.height, kCensusBlockRows), 2);
    const auto kernel = work.lane_labels == 4 ? census_kernel<4> : census_kernel<8>;
    kernel<<<grid, dim3(kWarpSize, kCensusBlockRows), 0, device.stream()>>>(work, grey);
    check_launch("sgm::census_pass");
}

}  // namespace midview::sgm::fused
