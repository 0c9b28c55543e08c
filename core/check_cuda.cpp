#include "core/cuda.hpp"
#include "core/error.hpp"
#include "core/log.hpp"

namespace midview {

void check_cuda(cudaError_t status, const char* call) {
    if (status == cudaSuccess) return;
    cudaGetLastError();  // Or the next launch would be blamed for this failure.
    throw Error("CUDA failed in {}: {}", call, cudaGetErrorString(status));
}

void check_cuda_release(cudaError_t status, const char* what) noexcept {
    if (status == cudaSuccess || status == cudaErrorCudartUnloading) return;
    cudaGetLastError();
    warn("CUDA could not release {}: {}", what, cudaGetErrorString(status));
}

}  // namespace midview
