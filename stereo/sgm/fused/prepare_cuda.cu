#include "core/cuda.hpp"
#include "core/warp.cuh"
#include "stereo/sgm/fused/workspace.hpp"

namespace midview::sgm::fused {
namespace {

constexpr int kRun = 4;  ///< Pixels a thread.
constexpr int kBlockRows = 8;
/// Lane 0 only supplies the three codes that lane 1's quads reach back to.
constexpr int kBlockColumns = kRun * (kWarpSize - 1);
constexpr int kTileWords = kWarpSize + 2;
constexpr int kTileRows = kBlockRows + 2 * kCensusRadiusY;

/// A thread's view of the block's grey tile: one word holds its own four pixels.
struct Neighbours {
    const std::uint32_t (*tile)[kTileWords];

    __device__ int operator()(int dx, int dy) const {
        const std::uint32_t word = tile[threadIdx.y + kCensusRadiusY + dy][threadIdx.x + (dx + kRun) / kRun];
        return int(__byte_perm(word, 0, 0x4440 + (dx + kRun) % kRun));
    }
};

__device__ std::uint32_t edge_penalties(const Workspace& work, const std::uint8_t* penalties, Neighbours grey, int i,
                                        int x, int y) {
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

/// Four pixels a thread, so that the census windows share their loads. The grid's z is the eye.
template <int V>
__global__ void __launch_bounds__(kWarpSize* kBlockRows)
    prepare_kernel(const __grid_constant__ Workspace work, GreyPair eyes) {
    __shared__ std::uint32_t tile[kTileRows][kTileWords];
    __shared__ std::uint8_t penalties[kWarpSize * kBlockRows];
    static_assert(sizeof(penalties) == 256, "one thread for each grey step");

    const bool right = blockIdx.z == 1;
    const int thread = threadIdx.y * kWarpSize + threadIdx.x;
    const int block_column = blockIdx.x * kBlockColumns - kRun - (right ? work.labels() : 0);
    if (block_column + kRun >= work.columns) return;
    const int block_x = block_column - work.lead - (right ? work.rules.range.min : 0);
    const ImageView<const Grey> eye = right ? eyes.right : eyes.left;
    if (!right) penalties[thread] = work.rules.jump_penalty(thread);
    if (thread < kRun * kTileWords) {
        MIDVIEW_UNROLL
        for (int row = 0; row < kTileRows; ++row) {
            reinterpret_cast<Grey*>(tile[row])[thread] =
                __ldg(&eye.clamped(block_x - kRun + thread, blockIdx.y * kBlockRows - kCensusRadiusY + row));
        }
    }
    __syncthreads();

    const Neighbours grey{tile};
    CensusCode own[kRun];
    CensusCode before[kRun];
    MIDVIEW_UNROLL
    for (int i = 0; i < kRun; ++i) {
        own[i] = census_code([&](int dx, int dy) { return grey(i + dx, dy); });
        before[i] = __shfl_up_sync(kAllLanes, own[i], 1);
    }
    const int column = block_column + kRun * threadIdx.x;
    const int y = blockIdx.y * kBlockRows + threadIdx.y;
    if (threadIdx.x == 0 || column >= work.columns || y >= work.size.height) return;

    if (right) {
        const auto code = [&](int i) { return i < 0 ? before[kRun + i] : own[i]; };
        MIDVIEW_UNROLL
        for (int i = 0; i < kRun; ++i) {
            work.quads[work.quad_index<V>(column + i, y)] = {code(i), code(i - 1), code(i - 2), code(i - 3)};
        }
    } else {
        const auto edges = [&](int i) { return edge_penalties(work, penalties, grey, i, column + i - work.lead, y); };
        auto* pixel_pairs = reinterpret_cast<uint4*>(&work.pixels[y * work.pixel_pitch + column]);
        pixel_pairs[0] = {own[0], edges(0), own[1], edges(1)};
        pixel_pairs[1] = {own[2], edges(2), own[3], edges(3)};
    }
}

}  // namespace

void prepare(const Device& device, const Workspace& work, GreyPair grey) {
    const dim3 grid(ceil_div(work.columns + work.labels(), kBlockColumns), ceil_div(work.size.height, kBlockRows), 2);
    const auto kernel = work.lane_labels == 4 ? prepare_kernel<4> : prepare_kernel<8>;
    kernel<<<grid, dim3(kWarpSize, kBlockRows), 0, device.stream()>>>(work, grey);
    check_launch("sgm::prepare");
}

}  // namespace midview::sgm::fused
