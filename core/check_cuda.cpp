#include "core/cuda.hpp"
#include "core/error.hpp"
#include "core/log.hpp"

namespace midview {
namespace {

/// After these, every call in the process fails alike.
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
        case cudaErrorUnknown:  // What a card that fell off the bus, or slept, answers.
            return true;
        default:
            return false;
    }
}

}  // namespace

void check_cuda(cudaError_t status, const char* call) {
    if (status == cudaSuccess) return;
    cudaGetLastError();  // Or the next launch would be blamed for this failure.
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
    // A lost context took everything with it, and check_cuda reports that once.
    if (status == cudaSuccess || status == cudaErrorCudartUnloading || ends_context(status)) return;
    cudaGetLastError();
    warn("CUDA could not release {}: {}", what, cudaGetErrorString(status));
}

}  // namespace midview
