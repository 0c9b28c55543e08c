#include "core/cuda.hpp"
#include "core/cuda_survey.hpp"
#include "core/error.hpp"

namespace midview {
namespace {

/// Never launched. It is built for the same architectures as every other kernel, so if it loads they all do.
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
