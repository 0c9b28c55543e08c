#include "core/device.hpp"

#include <unistd.h>

#include <cstring>

#include "core/cuda_survey.hpp"
#include "core/error.hpp"
#include "core/parallel.hpp"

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
    const CudaSurvey& survey = survey_cuda();
    if (survey.cards.empty()) throw Error("CUDA is not available: {}", survey.obstacle);
    if (index < 0 || index >= int(survey.cards.size())) {
        throw UsageError("--device {}: there is no such CUDA device; `midview devices` lists them", index);
    }
    std::shared_ptr<CUstream_st> owner;
#if MIDVIEW_WITH_CUDA
    MIDVIEW_CUDA_CHECK(cudaSetDevice(index));
    require_kernels_for(survey.cards[index]);
    cudaStream_t stream = nullptr;
    MIDVIEW_CUDA_CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    owner.reset(stream, [](cudaStream_t done) { check_cuda_release(cudaStreamDestroy(done), "a stream"); });
#endif
    return {survey.cards[index], std::move(owner)};
}

Device Device::sibling() const {
    return is_cuda() ? cuda(info_->index) : *this;
}

std::size_t Device::free_memory() const {
    // The host's page cache yields to us, so there the whole memory is the honest bound.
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

}  // namespace midview
