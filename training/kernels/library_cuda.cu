// The scene generator and the matcher on CUDA, from sm_80 up.
#include "library.hpp"

namespace midview::training {
namespace {

constexpr int kLanes = 32;
constexpr int kLabelsPerLane = kLabels / kLanes;
constexpr unsigned kAllLanes = ~0U;

/// One thread lays out a whole scene, since each solid follows from the random numbers before it.
__global__ void build_kernel(RenderJob job) {
    job.build(int(blockIdx.x));
}

/// One thread renders a pixel. A warp covers 8x4 pixels, so that its rays meet the same solids.
__global__ void render_kernel(RenderJob job) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < job.width && y < job.height) job.render(int(blockIdx.z), x, y);
}

__global__ void census_kernel(MatchJob job) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < job.width && y < job.height) census_transform(job, int(blockIdx.z), x, y);
}

/// The winning label of a warp's sums, with its sub-pixel offset.
__device__ float winner_takes_all(const int (&sums)[kLabelsPerLane], int lane) {
    int key = INT32_MAX;
    for (int i = 0; i < kLabelsPerLane; ++i) key = min(key, sums[i] * kLabels + lane * kLabelsPerLane + i);
    key = __reduce_min_sync(kAllLanes, key);
    const auto sum_at = [&](int label) {
        const int own = label & 2 ? (label & 1 ? sums[3] : sums[2]) : (label & 1 ? sums[1] : sums[0]);
        return __shfl_sync(kAllLanes, own, label / kLabelsPerLane);
    };
    const int best = key % kLabels;
    return float(best) + subpixel_offset(sum_at(max(best - 1, 0)), key / kLabels, sum_at(min(best + 1, kLabels - 1)));
}

/// One warp walks a line, with four labels a lane. The last path picks the winners instead of storing its sums.
__global__ void aggregate_kernel(MatchJob job, Path path) {
    const int lane = threadIdx.x, line = blockIdx.x * blockDim.y + threadIdx.y, picture = blockIdx.y;
    if (line >= path.lines(job)) return;
    const Range range = job.ranges[picture];
    int last[kLabelsPerLane] = {}, least = 0, last_grey = 0;
    for (int step = 0; step < path.steps(job); ++step) {
        int x = 0, y = 0;
        path.locate(job, line, step, x, y);
        const std::size_t at = job.index(picture, x, y);
        ushort4& stored = reinterpret_cast<ushort4*>(job.sums)[at * kLanes + lane];
        const ushort4 before = path.number == 0 ? ushort4{} : stored;
        const int grey = job.grey[at], p2 = jump_penalty(grey, last_grey);
        const int around[] = {__shfl_up_sync(kAllLanes, last[3], 1),  last[0], last[1], last[2], last[3],
                              __shfl_down_sync(kAllLanes, last[0], 1)};
        for (int i = 0; i < kLabelsPerLane; ++i) {
            const int label = lane * kLabelsPerLane + i;
            const int below = label == 0 ? around[1] : around[i],
                      above = label == kLabels - 1 ? around[4] : around[i + 2];
            last[i] = matching_cost(job, picture, range, x, y, label) +
                      transition_cost(around[i + 1], below, above, least, p2);
        }
        least = __reduce_min_sync(kAllLanes, min(min(last[0], last[1]), min(last[2], last[3])));
        last_grey = grey;

        const int sums[] = {before.x + last[0], before.y + last[1], before.z + last[2], before.w + last[3]};
        if (path.number < kPaths - 1) {
            stored = make_ushort4(sums[0], sums[1], sums[2], sums[3]);
        } else {
            const float label = winner_takes_all(sums, lane);
            if (lane == 0) job.disparity[at] = float(range.low) + label;
        }
    }
}

dim3 blocks_covering(dim3 block, int width, int height, int pictures) {
    return dim3((width + block.x - 1) / block.x, (height + block.y - 1) / block.y, pictures);
}

}  // namespace

int scene_bytes() {
    return sizeof(Scene);
}

int render_scenes(const RenderJob* job, void* stream) {
    const auto queue = static_cast<cudaStream_t>(stream);
    const dim3 block(8, 16);
    build_kernel<<<job->count, 1, 0, queue>>>(*job);
    render_kernel<<<blocks_covering(block, job->width, job->height, job->count * job->views), block, 0, queue>>>(*job);
    return cudaGetLastError();
}

int match_pairs(const MatchJob* job, void* stream) {
    const auto queue = static_cast<cudaStream_t>(stream);
    const dim3 block(kLanes, 4);
    census_kernel<<<blocks_covering(block, job->width, job->height, 2 * job->count), block, 0, queue>>>(*job);
    for (Path path{0}; path.number < kPaths; ++path.number) {
        const dim3 grid((path.lines(*job) + block.y - 1) / block.y, job->count);
        aggregate_kernel<<<grid, block, 0, queue>>>(*job, path);
    }
    return cudaGetLastError();
}

}  // namespace midview::training
