#include "core/buffer.hpp"

#include <atomic>
#include <new>
#include <utility>

#include "core/error.hpp"

#if MIDVIEW_WITH_CUDA
#include "core/cuda.hpp"
#endif

namespace midview {
namespace {

constexpr std::align_val_t kHostAlignment{64};

struct Usage {
    std::atomic<std::size_t> claimed;
    std::atomic<std::size_t> peak;
};

Usage& usage_of(Memory memory) {
    static Usage usage[int(Memory::gpu) + 1];
    return usage[int(memory)];
}

/// Returns null when the memory is exhausted.
void* allocate([[maybe_unused]] Memory memory, std::size_t bytes) {
#if MIDVIEW_WITH_CUDA
    if (memory != Memory::host) {
        void* data = nullptr;
        const cudaError_t status = memory == Memory::gpu ? cudaMalloc(&data, bytes) : cudaMallocHost(&data, bytes);
        if (status != cudaErrorMemoryAllocation) check_cuda(status, "an allocation");
        return cudaGetLastError() == cudaErrorMemoryAllocation ? nullptr : data;
    }
#endif
    return ::operator new(bytes, kHostAlignment, std::nothrow);
}

}  // namespace

MemoryClaim::MemoryClaim(Memory memory, std::size_t bytes) : memory_(memory), bytes_(bytes) {
    Usage& usage = usage_of(memory);
    const std::size_t now = usage.claimed += bytes;
    std::size_t highest = usage.peak;
    while (highest < now && !usage.peak.compare_exchange_weak(highest, now)) {
    }
}

MemoryClaim::MemoryClaim(MemoryClaim&& other) noexcept
    : memory_(other.memory_), bytes_(std::exchange(other.bytes_, 0)) {}

MemoryClaim& MemoryClaim::operator=(MemoryClaim&& other) noexcept {
    std::swap(memory_, other.memory_);
    std::swap(bytes_, other.bytes_);
    return *this;
}

MemoryClaim::~MemoryClaim() {
    usage_of(memory_).claimed -= bytes_;
}

std::size_t MemoryClaim::total(Memory memory) {
    return usage_of(memory).claimed;
}

std::size_t MemoryClaim::peak(Memory memory) {
    return usage_of(memory).peak;
}

void MemoryClaim::reset_peak(Memory memory) {
    usage_of(memory).peak = total(memory);
}

void Buffer::Release::operator()(std::byte* data) const {
#if MIDVIEW_WITH_CUDA
    if (memory == Memory::gpu) return check_cuda_release(cudaFree(data), "GPU memory");
    if (memory == Memory::pinned) return check_cuda_release(cudaFreeHost(data), "pinned memory");
#endif
    ::operator delete(data, kHostAlignment);
}

void Buffer::reserve(Memory memory, std::size_t bytes) {
    if (bytes == 0 || (bytes <= capacity() && memory == data_.get_deleter().memory)) return;
    *this = Buffer();  // Freed first, so that the old and the new storage need not fit together.
    data_ = {static_cast<std::byte*>(allocate(memory, bytes)), Release{memory}};
    if (!data_) {
        throw OutOfMemory("out of {} memory: {:.0f} MiB more were needed; use a smaller picture or --range",
                          memory == Memory::gpu ? "GPU" : "host", to_mib(bytes));
    }
    capacity_ = bytes;
    claim_ = MemoryClaim(memory, bytes);
}

}  // namespace midview
