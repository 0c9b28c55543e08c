#include "api/caller_cuda.hpp"

#include "core/cuda.hpp"
#include "core/error.hpp"

namespace midview {
namespace {

/// On the engine's thread, cudaStreamPerThread would name the wrong stream. The legacy default stream replaces it,
/// because it synchronises with the per-thread stream of every thread.
cudaStream_t as_stream(void* handle) {
    return handle == cudaStreamPerThread ? cudaStreamLegacy : static_cast<cudaStream_t>(handle);
}

}  // namespace

void StreamLink::follow(const Device& device, void* callers_stream) {
    order(as_stream(callers_stream), device.stream());
}

void StreamLink::lead(const Device& device, void* callers_stream) {
    order(device.stream(), as_stream(callers_stream));
}

// One event serves every call, because a wait refers to the event's latest record at the time of the call.
void StreamLink::order(cudaStream_t first, cudaStream_t second) {
    if (!event_) {
        cudaEvent_t event = nullptr;
        MIDVIEW_CUDA_CHECK(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
        event_.reset(event, [](cudaEvent_t done) { check_cuda_release(cudaEventDestroy(done), "an event"); });
    }
    MIDVIEW_CUDA_CHECK(cudaEventRecord(event_.get(), first));
    MIDVIEW_CUDA_CHECK(cudaStreamWaitEvent(second, event_.get()));
}

void require_pointer_at(Location location, const void* data, const Device& device) {
    cudaPointerAttributes found{};
    MIDVIEW_CUDA_CHECK(cudaPointerGetAttributes(&found, data));
    if (found.type == cudaMemoryTypeManaged) return;
    const bool on_a_card = found.type == cudaMemoryTypeDevice;
    if (on_a_card != (location == Location::cuda)) {
        throw UsageError("an image's data is in {0} memory; set its location to Location::{0}",
                         on_a_card ? "cuda" : "host");
    }
    if (on_a_card && found.device != device.info().index) {
        throw UsageError("an image is on CUDA device {0}, but the engine computes on {1}; set \"device\" to {0}",
                         found.device, device.info().index);
    }
}

}  // namespace midview
