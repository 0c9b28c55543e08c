#include "core/device.hpp"

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#include <unistd.h>

#include <cstring>

#include "core/cuda_detection.hpp"
#include "core/error.hpp"

// Without the toolkit no device has a stream and no fence an event, so these calls are never reached.
#if MIDVIEW_WITH_CUDA
#include "core/cuda.hpp"
#else
#define MIDVIEW_CUDA_CHECK(call) std::terminate()
#endif

namespace midview {

Device::Device(DeviceInfo info, std::shared_ptr<CUstream_st> stream)
    : info_(std::make_shared<const DeviceInfo>(std::move(info))), stream_(std::move(stream)) {}

Device Device::cpu() {
    const int threads = thread_count();
    return {{.name = fmt::format("CPU, {} threads", threads),
             .multiprocessors = threads,
             .memory = std::size_t(sysconf(_SC_PHYS_PAGES)) * std::size_t(sysconf(_SC_PAGESIZE))},
            nullptr};
}

Device Device::cuda(int index) {
    const CudaDetection& cuda = detect_cuda();
    if (cuda.cards.empty()) throw Error("CUDA is not available: {}", cuda.obstacle);
    if (index < 0 || index >= int(cuda.cards.size())) {
        throw UsageError("--device {}: there is no such CUDA device; `midview devices` lists them", index);
    }
    std::shared_ptr<CUstream_st> owner;
#if MIDVIEW_WITH_CUDA
    MIDVIEW_CUDA_CHECK(cudaSetDevice(index));
    require_kernels_for(cuda.cards[index]);
    cudaStream_t stream = nullptr;
    MIDVIEW_CUDA_CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    owner.reset(stream, [](cudaStream_t done) { check_cuda_release(cudaStreamDestroy(done), "a stream"); });
#endif
    return {cuda.cards[index], std::move(owner)};
}

Device Device::sibling() const {
    return is_cuda() ? cuda(info_->index) : *this;
}

std::size_t Device::free_memory() const {
    // The kernel gives up its page cache on demand, so on the CPU all of the memory counts as free.
    std::size_t free = info_->memory;
    [[maybe_unused]] std::size_t total = 0;
    if (is_cuda()) MIDVIEW_CUDA_CHECK(cudaMemGetInfo(&free, &total));
    return free;
}

void Device::copy_rows(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch, std::size_t row_bytes,
                       std::size_t rows) const {
    if (to_pitch == row_bytes && from_pitch == row_bytes) {
        copy_bytes(to, from, row_bytes * rows);
    } else if (is_cuda()) {
        MIDVIEW_CUDA_CHECK(
            cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, row_bytes, rows, cudaMemcpyDefault, stream()));
    } else {
        for (std::size_t y = 0; y < rows; ++y) {
            copy_bytes(static_cast<std::byte*>(to) + y * to_pitch, static_cast<const std::byte*>(from) + y * from_pitch,
                       row_bytes);
        }
    }
}

void Device::copy_bytes(void* to, const void* from, std::size_t bytes) const {
    if (bytes == 0) return;
    if (is_cuda()) {
        MIDVIEW_CUDA_CHECK(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream()));
    } else {
        std::memcpy(to, from, bytes);
    }
}

void Device::fill_bytes(void* to, std::uint8_t value, std::size_t bytes) const {
    if (bytes == 0) return;
    if (is_cuda()) {
        MIDVIEW_CUDA_CHECK(cudaMemsetAsync(to, value, bytes, stream()));
    } else {
        std::memset(to, value, bytes);
    }
}

void Device::synchronize() const {
    if (is_cuda()) MIDVIEW_CUDA_CHECK(cudaStreamSynchronize(stream()));
}

void Fence::Release::operator()([[maybe_unused]] CUevent_st* event) const {
#if MIDVIEW_WITH_CUDA
    check_cuda_release(cudaEventDestroy(event), "an event");
#endif
}

void Fence::place(const Device& device) {
    if (!device.is_cuda()) return;
    if (!event_) {
        CUevent_st* event = nullptr;
        MIDVIEW_CUDA_CHECK(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
        event_.reset(event);
    }
    MIDVIEW_CUDA_CHECK(cudaEventRecord(event_.get(), device.stream()));
}

bool Fence::passed() const {
#if MIDVIEW_WITH_CUDA
    const cudaError_t status = event_ ? cudaEventQuery(event_.get()) : cudaSuccess;
    if (status == cudaErrorNotReady) return false;
    check_cuda(status, "cudaEventQuery");
#endif
    return true;
}

void Fence::wait() const {
    if (event_) MIDVIEW_CUDA_CHECK(cudaEventSynchronize(event_.get()));
}

void Fence::hold(const Device& device) const {
    if (event_ && device.is_cuda()) MIDVIEW_CUDA_CHECK(cudaStreamWaitEvent(device.stream(), event_.get()));
}

int thread_count() {
    return tbb::this_task_arena::max_concurrency();
}

bool has_avx2() {
#ifdef __x86_64__
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt");
#else
    return false;
#endif
}

void parallel_for(int count, const std::function<void(int begin, int end)>& body) {
    tbb::parallel_for(tbb::blocked_range<int>(0, count), [&](const auto& piece) { body(piece.begin(), piece.end()); });
}

}  // namespace midview
