#include "core/cuda.hpp"
#include "core/cuda_detection.hpp"
#include "core/error.hpp"
#include "core/log.hpp"

namespace midview {
namespace {

/// Returns whether the error is sticky: every later CUDA call in the process then fails with it.
bool ends_context(cudaError_t status) {
    switch (status) {
        case cudaErrorAssert:
        case cudaErrorContextIsDestroyed:
        case cudaErrorECCUncorrectable:
        case cudaErrorHardwareStackError:
        case cudaErrorIllegalAddress:
        case cudaErrorIllegalInstruction:
        case cudaErrorInvalidAddressSpace:
        case cudaErrorInvalidPc:
        case cudaErrorLaunchFailure:
        case cudaErrorLaunchTimeout:
        case cudaErrorMisalignedAddress:
        case cudaErrorNvlinkUncorrectable:
        case cudaErrorUnknown:  // A card returns this after it has slept or left the bus.
            return true;
        default:
            return false;
    }
}

}  // namespace

void check_cuda(cudaError_t status, const char* call) {
    if (status == cudaSuccess) return;
    cudaGetLastError();  // Clears the error, which would otherwise be blamed on the next launch.
    if (ends_context(status)) {
        throw DeviceLost("the CUDA device was lost: {} (seen in {}); start again, or use --backend cpu",
                         cudaGetErrorString(status), call);
    }
    if (status == cudaErrorMemoryAllocation) {
        throw OutOfMemory("out of GPU memory in {}; close other programs that use the card", call);
    }
    throw Error("CUDA failed in {}: {}", call, cudaGetErrorString(status));
}

void check_cuda_release(cudaError_t status, const char* what) noexcept {
    // A lost context has released everything already, and check_cuda reports the loss.
    if (status == cudaSuccess || status == cudaErrorCudartUnloading || ends_context(status)) return;
    cudaGetLastError();
    warn("CUDA could not release {}: {}", what, cudaGetErrorString(status));
}

namespace {

/// This kernel is never launched. It is built for the same architectures as the others, so if it loads, they all do.
__global__ void probe() {}

}  // namespace

void require_kernels_for(const DeviceInfo& card) {
    cudaFuncAttributes attributes{};
    const cudaError_t status = cudaFuncGetAttributes(&attributes, reinterpret_cast<const void*>(probe));
    if (status == cudaErrorNoKernelImageForDevice || status == cudaErrorInvalidDeviceFunction) {
        cudaGetLastError();
        throw Error("this build has no code for the {} (sm_{}); build on this machine for a card of sm_75 or later",
                    card.name, card.compute_capability);
    }
    check_cuda(status, "loading the kernels");
}

}  // namespace midview
