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

std::atomic<std::size_t> claimed_bytes;
std::atomic<std::size_t> peak_bytes;

/// Null when the memory is exhausted.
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

GpuMemoryClaim::GpuMemoryClaim(std::size_t bytes) : bytes_(bytes) {
    const std::size_t now = claimed_bytes += bytes;
    std::size_t highest = peak_bytes;
    while (highest < now && !peak_bytes.compare_exchange_weak(highest, now)) {
    }
}

GpuMemoryClaim::GpuMemoryClaim(GpuMemoryClaim&& other) noexcept : bytes_(std::exchange(other.bytes_, 0)) {}

GpuMemoryClaim& GpuMemoryClaim::operator=(GpuMemoryClaim&& other) noexcept {
    std::swap(bytes_, other.bytes_);
    return *this;
}

GpuMemoryClaim::~GpuMemoryClaim() {
    claimed_bytes -= bytes_;
}

std::size_t GpuMemoryClaim::total() {
    return claimed_bytes;
}

std::size_t GpuMemoryClaim::peak() {
    return peak_bytes;
}

void GpuMemoryClaim::reset_peak() {
    peak_bytes = total();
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
    *this = Buffer();  // First, so that old and new never have to fit together.
    data_ = {static_cast<std::byte*>(allocate(memory, bytes)), Release{memory}};
    if (!data_) {
        throw OutOfMemory("out of {} memory: {:.0f} MiB more were needed; use a smaller picture or --range",
                          memory == Memory::gpu ? "GPU" : "host", to_mib(bytes));
    }
    capacity_ = bytes;
    if (memory == Memory::gpu) claim_ = GpuMemoryClaim(bytes);
}

}  // namespace midview
