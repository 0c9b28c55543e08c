#include <cub/block/block_scan.cuh>

#include "core/cuda.hpp"
#include "vision/features/list.hpp"

namespace midview::detail {
namespace {

constexpr int kThreads = 1024;

/// Runs as one block. Each thread counts the kept slots in a contiguous run, and one prefix sum gives each run its
/// place in the output. Lists have thousands of slots, not millions, so one launch is faster than a device-wide scan.
__global__ void __launch_bounds__(kThreads) compact_kernel(Compaction job) {
    using Scan = cub::BlockScan<int, kThreads, cub::BLOCK_SCAN_WARP_SCANS>;
    __shared__ Scan::TempStorage storage;

    const int run = ceil_div(job.slots, kThreads);
    const int begin = threadIdx.x * run;
    const int end = min(begin + run, job.slots);
    int kept = 0;
    for (int slot = begin; slot < end; ++slot) kept += job.kept[slot];

    int place = 0;
    int total = 0;
    Scan(storage).ExclusiveSum(kept, place, total);
    if (threadIdx.x == 0) *job.count = total;

    const int words = job.words_per_item;
    for (int slot = begin; slot < end; ++slot) {
        if (!job.kept[slot]) continue;
        for (int word = 0; word < words; ++word) job.to[place * words + word] = __ldg(job.from + slot * words + word);
        ++place;
    }
}

}  // namespace

void compact_cuda(const Device& device, const Compaction& job) {
    compact_kernel<<<1, kThreads, 0, device.stream()>>>(job);
    check_launch("list compaction");
}

}  // namespace midview::detail
