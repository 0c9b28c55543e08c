#include "render/gl/interop.hpp"

// clang-format off
#include <glad/gl.h>  // Stands in for the system's header, which CUDA's would include.
#include <cuda_gl_interop.h>
// clang-format on

#include <vector>

#include "core/cuda.hpp"

namespace midview::gl {
namespace {

class Mapping {
public:
    Mapping(const Device& device, std::span<cudaGraphicsResource*> resources)
        : stream_(device.stream()), resources_(resources) {
        MIDVIEW_CUDA_CHECK(cudaGraphicsMapResources(int(resources_.size()), resources_.data(), stream_));
    }
    Mapping(const Mapping&) = delete;
    Mapping& operator=(const Mapping&) = delete;
    ~Mapping() {
        check_cuda_release(cudaGraphicsUnmapResources(int(resources_.size()), resources_.data(), stream_),
                           "mapped textures");
    }

private:
    cudaStream_t stream_;
    std::span<cudaGraphicsResource*> resources_;
};

}  // namespace

Registration register_with_cuda(unsigned texture) {
    cudaGraphicsResource* resource = nullptr;
    const cudaError_t status =
        cudaGraphicsGLRegisterImage(&resource, texture, GL_TEXTURE_2D, cudaGraphicsRegisterFlagsWriteDiscard);
    if (status != cudaSuccess) cudaGetLastError();  // Or the next kernel launch would take the blame.
    check_cuda(status, "cudaGraphicsGLRegisterImage");
    return {resource, [](cudaGraphicsResource* shared) {
                check_cuda_release(cudaGraphicsUnregisterResource(shared), "a shared texture");
            }};
}

void copy_through_interop(const Device& device, std::span<const InteropCopy> copies) {
    thread_local std::vector<cudaGraphicsResource*> resources;
    resources.clear();
    for (const InteropCopy& copy : copies) resources.push_back(copy.to);
    const Mapping mapping(device, resources);
    for (const InteropCopy& copy : copies) {
        cudaArray_t array = nullptr;
        MIDVIEW_CUDA_CHECK(cudaGraphicsSubResourceGetMappedArray(&array, copy.to, 0, 0));
        MIDVIEW_CUDA_CHECK(cudaMemcpy2DToArrayAsync(array, 0, 0, copy.from, copy.pitch, copy.row_bytes, copy.rows,
                                                    cudaMemcpyDeviceToDevice, device.stream()));
    }
}

}  // namespace midview::gl
