#include "vision/features/list.hpp"

#include <cstring>

namespace midview::detail {

void compact(const Device& device, const Compaction& job) {
    if constexpr (kWithCuda) {
        if (device.is_cuda()) return compact_cuda(device, job);
    }
    const std::size_t words = job.words_per_item;
    int count = 0;
    for (int slot = 0; slot < job.slots; ++slot) {
        if (job.kept[slot]) std::memcpy(job.to + words * count++, job.from + words * slot, words * sizeof(*job.to));
    }
    *job.count = count;
}

}  // namespace midview::detail
