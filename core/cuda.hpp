// Error checks for calls into the CUDA runtime. Only code that is built with the toolkit may include this header.
#pragma once

#include <cuda_runtime_api.h>

/// Throws an Error that names the call, unless it succeeds.
#define MIDVIEW_CUDA_CHECK(call) ::midview::check_cuda((call), #call)

namespace midview {

void check_cuda(cudaError_t status, const char* call);

/// Checks the kernel launch that precedes it.
inline void check_launch(const char* kernel) {
    check_cuda(cudaGetLastError(), kernel);
}

/// Logs a failure as a warning. It is for destructors, which cannot throw.
void check_cuda_release(cudaError_t status, const char* what) noexcept;

}  // namespace midview
