// The whole cut is one cooperative kernel, so the host does not have to test for convergence after each of its hundreds
// of steps. Each block takes square tiles in turn, with one thread for each node. Global relabelling alternates with
// bursts of pushes.
#include <cooperative_groups.h>

#include <algorithm>

#include "core/cuda.hpp"
#include "tools/cut/graph_cut.hpp"

namespace midview {
namespace {

constexpr int kTileSide = 16;
constexpr int kTileThreads = kTileSide * kTileSide;
constexpr int kPushesPerBurst = 40;

/// Loads through the L2 cache, because a multiprocessor's L1 cache does not see what other blocks write.
__device__ int load_l2(const int& value) {
    return __ldcg(&value);
}

/// A logical OR over all threads of the grid. Three flags are used in rotation, so that each vote needs only one
/// barrier.
class GridVote {
public:
    static constexpr int kFlags = 3;

    __device__ explicit GridVote(int* flags) : flags_(flags) {}

    __device__ bool any(bool yes) {
        const int next = (turn_ + 1) % kFlags;
        const bool leader = threadIdx.x == 0 && threadIdx.y == 0;
        if (__syncthreads_or(yes) && leader) flags_[turn_] = 1;
        if (leader && blockIdx.x == 0) flags_[next] = 0;
        cooperative_groups::this_grid().sync();
        const bool answer = load_l2(flags_[turn_]);
        turn_ = next;
        return answer;
    }

private:
    int* flags_;
    int turn_ = 0;
};

struct Node {
    int x, y;
    int index;  ///< The index is negative outside the grid.
};

/// Calls `work` for this thread's node in each of the block's tiles, and returns whether any call returned true.
template <class Work>
__device__ bool for_each_tile(const FlowGrid& grid, Work work) {
    const int columns = ceil_div(grid.excess.width, kTileSide);
    bool any = false;
    for (int tile = blockIdx.x; tile < columns * ceil_div(grid.excess.height, kTileSide); tile += gridDim.x) {
        const int x = tile % columns * kTileSide + threadIdx.x;
        const int y = tile / columns * kTileSide + threadIdx.y;
        any |= work(Node{x, y, grid.excess.contains(x, y) ? y * grid.excess.width + x : -1});
    }
    return any;
}

/// Lowers the tile's heights in shared memory until they converge, with the heights around the tile held fixed. Returns
/// whether this thread's node was lowered.
__device__ bool relax_tile(const FlowGrid& grid, Node node) {
    constexpr int kSide = kTileSide + 2;
    __shared__ int heights[kSide][kSide];
    const int before = node.index < 0 ? 0 : load_l2(grid.heights.data[node.index]);
    if (!__syncthreads_or(before > 1)) return false;

    const int left = node.x - threadIdx.x - 1, top = node.y - threadIdx.y - 1;
    for (int i = threadIdx.y * kTileSide + threadIdx.x; i < kSide * kSide; i += kTileThreads) {
        heights[i / kSide][i % kSide] = load_l2(grid.heights.clamped(left + i % kSide, top + i / kSide));
    }
    unsigned open = 0;
    if (before > 1) {
#pragma unroll
        for (int direction = 0; direction < kDirections; ++direction) {
            open |= unsigned(load_l2(grid.capacity(node.index, direction)) > 0) << direction;
        }
    }

    int height = before;
    for (;;) {
        __syncthreads();
        int lowest = height;
        if (open != 0) {
#pragma unroll
            for (int direction = 0; direction < kDirections; ++direction) {
                const int neighbour_height =
                    heights[threadIdx.y + 1 + step_y(direction)][threadIdx.x + 1 + step_x(direction)];
                if (open >> direction & 1) lowest = min(lowest, neighbour_height + 1);
            }
        }
        if (!__syncthreads_or(lowest < height)) break;
        if (lowest < height) heights[threadIdx.y + 1][threadIdx.x + 1] = height = lowest;
    }
    if (height < before) grid.heights.data[node.index] = height;
    return height < before;
}

__device__ bool is_active(const FlowGrid& grid, int node) {
    if (node < 0) return false;
    const int excess = load_l2(grid.excess.data[node]), height = load_l2(grid.heights.data[node]);
    return excess > 0 && height < kCutOff;
}

/// Relabels a node and pushes its excess, without locks. Only a node's own thread subtracts from its excess and
/// capacities, so the amounts that it read are still available. A stale height can send flow the wrong way but never
/// breaks the preflow, and the next global relabelling corrects it.
__device__ void discharge(const FlowGrid& grid, int node) {
    int capacities[kDirections], neighbour_height[kDirections];
#pragma unroll
    for (int direction = 0; direction < kDirections; ++direction) {
        capacities[direction] = load_l2(grid.capacity(node, direction));
        neighbour_height[direction] =
            load_l2(grid.heights.data[clamp_index(grid.neighbour(node, direction), grid.nodes())]);
    }
    const int excess = load_l2(grid.excess.data[node]);
    int lowest = kCutOff;
#pragma unroll
    for (int direction = 0; direction < kDirections; ++direction) {
        if (capacities[direction] > 0) lowest = min(lowest, neighbour_height[direction]);
    }
    const int height = max(load_l2(grid.heights.data[node]), min(lowest + 1, kCutOff));
    grid.heights.data[node] = height;

    int left = excess;
#pragma unroll
    for (int direction = 0; direction < kDirections; ++direction) {
        const int flow = min(left, capacities[direction]);
        if (flow == 0 || neighbour_height[direction] >= height) continue;
        const int to = grid.neighbour(node, direction);
        atomicSub(&grid.capacity(node, direction), flow);
        atomicAdd(&grid.capacity(to, opposite(direction)), flow);
        atomicAdd(&grid.excess.data[to], flow);
        left -= flow;
    }
    atomicSub(&grid.excess.data[node], excess - left);
}

__global__ void __launch_bounds__(kTileThreads) cut_kernel(const FlowGrid grid, int* flags) {
    GridVote vote(flags);
    for (;;) {
        vote.any(for_each_tile(grid, [&](Node node) {
            if (node.index >= 0)
                grid.heights.data[node.index] = load_l2(grid.excess.data[node.index]) < 0 ? 0 : kCutOff;
            return false;
        }));
        while (vote.any(for_each_tile(grid, [&](Node node) { return relax_tile(grid, node); }))) {
        }
        const bool pushed = for_each_tile(grid, [&](Node node) {
            int step = 0;
            for (; step < kPushesPerBurst; ++step) {
                const bool active = is_active(grid, node.index);
                if (!__syncthreads_or(active)) break;
                if (active) discharge(grid, node.index);
            }
            return step > 0;
        });
        if (!vote.any(pushed)) return;
    }
}

}  // namespace

void cut_on_cuda(const Device& device, const FlowGrid& grid, Buffer& scratch) {
    constexpr std::size_t kFlagBytes = GridVote::kFlags * sizeof(int);
    scratch.reserve(Memory::gpu, kFlagBytes);
    device.fill_bytes(scratch.data(), 0, kFlagBytes);

    int resident = 0;
    MIDVIEW_CUDA_CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, cut_kernel, kTileThreads, 0));
    const int tiles = ceil_div(grid.excess.width, kTileSide) * ceil_div(grid.excess.height, kTileSide);
    FlowGrid argument = grid;
    auto* flags = reinterpret_cast<int*>(scratch.data());
    void* arguments[] = {&argument, &flags};
    MIDVIEW_CUDA_CHECK(cudaLaunchCooperativeKernel(cut_kernel,
                                                   std::min(tiles, resident * device.info().multiprocessors),
                                                   dim3(kTileSide, kTileSide), arguments, 0, device.stream()));
}

}  // namespace midview
