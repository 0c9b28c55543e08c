// The checked way into the CUDA runtime. Only for code that is built with the toolkit.
#pragma once

#include <cuda_runtime_api.h>

/// Throws an Error that names the call, unless it succeeds.
#define MIDVIEW_CUDA_CHECK(call) ::midview::check_cuda((call), #call)

namespace midview {

void check_cuda(cudaError_t status, const char* call);

/// Follows every kernel launch.
inline void check_launch(const char* kernel) {
    check_cuda(cudaGetLastError(), kernel);
}

/// For destructors, which cannot throw: warns instead.
void check_cuda_release(cudaError_t status, const char* what) noexcept;

}  // namespace midview
