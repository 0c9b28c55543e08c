#include "core/gl/transfer.hpp"

// clang-format off
#include <glad/gl.h>  // Stands in for the system's header, which CUDA's would include.
#include <cuda_gl_interop.h>
// clang-format on

#include <utility>
#include <vector>

#include "core/cuda.hpp"
#include "core/error.hpp"
#include "core/image.hpp"

namespace midview::gl {

class CudaTexture {
public:
    explicit CudaTexture(unsigned texture) {
        const cudaError_t status =
            cudaGraphicsGLRegisterImage(&resource, texture, GL_TEXTURE_2D, cudaGraphicsRegisterFlagsSurfaceLoadStore);
        // From other calls this error means a lost device. Here it usually means that the OpenGL context is on another
        // GPU, and only a lost device fails the next call too.
        if (status == cudaErrorUnknown) {
            cudaGetLastError();
            MIDVIEW_CUDA_CHECK(cudaDeviceSynchronize());
            throw Error("CUDA failed in cudaGraphicsGLRegisterImage: {}", cudaGetErrorString(status));
        }
        check_cuda(status, "cudaGraphicsGLRegisterImage");
    }
    CudaTexture(const CudaTexture&) = delete;
    CudaTexture& operator=(const CudaTexture&) = delete;
    ~CudaTexture() {
        check_cuda_release(cudaDeviceSynchronize(), "a shared texture");
        if (mapped) check_cuda_release(cudaGraphicsUnmapResources(1, &resource), "a mapped texture");
        if (surface_) check_cuda_release(cudaDestroySurfaceObject(surface_), "a surface");
        check_cuda_release(cudaGraphicsUnregisterResource(resource), "a shared texture");
    }

    /// Returns a surface for the mapped array. The surface is remade only when a mapping gives another array.
    cudaSurfaceObject_t surface() {
        cudaResourceDesc description{};
        description.resType = cudaResourceTypeArray;
        MIDVIEW_CUDA_CHECK(cudaGraphicsSubResourceGetMappedArray(&description.res.array.array, resource, 0, 0));
        if (surface_ && description.res.array.array == array_) return surface_;
        if (surface_) MIDVIEW_CUDA_CHECK(cudaDestroySurfaceObject(std::exchange(surface_, 0)));
        MIDVIEW_CUDA_CHECK(cudaCreateSurfaceObject(&surface_, &description));
        array_ = description.res.array.array;
        return surface_;
    }

    cudaGraphicsResource* resource = nullptr;
    bool mapped = false;

private:
    cudaArray_t array_ = nullptr;
    cudaSurfaceObject_t surface_ = 0;
};

namespace {

/// Copies one texel in each thread. A kernel fills a texture several times as fast as the copy engine does.
template <class Texel>
__global__ void write_surface(ImageView<const Texel> from, cudaSurfaceObject_t to) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (from.contains(x, y)) surf2Dwrite(from(x, y), to, x * int(sizeof(Texel)), y);
}

/// Maps or unmaps all textures in one call, because each call costs a switch between the card's two contexts.
void set_mapped(const Device& device, std::span<CudaTexture* const> textures, bool mapped) {
    thread_local std::vector<cudaGraphicsResource*> changing;
    changing.clear();
    for (CudaTexture* texture : textures) {
        if (texture->mapped != mapped) changing.push_back(texture->resource);
    }
    if (changing.empty()) return;
    if (mapped) {
        MIDVIEW_CUDA_CHECK(cudaGraphicsMapResources(int(changing.size()), changing.data(), device.stream()));
    } else {
        MIDVIEW_CUDA_CHECK(cudaGraphicsUnmapResources(int(changing.size()), changing.data(), device.stream()));
    }
    for (CudaTexture* texture : textures) texture->mapped = mapped;
}

}  // namespace

Registration register_with_cuda(unsigned texture) {
    return std::make_shared<CudaTexture>(texture);
}

void map_for_cuda(const Device& device, std::span<CudaTexture* const> textures) {
    set_mapped(device, textures, true);
}

void unmap_from_cuda(const Device& device, std::span<CudaTexture* const> textures) {
    set_mapped(device, textures, false);
}

void write_texture(const Device& device, CudaTexture& to, const void* texels, Size size, int stride,
                   std::size_t texel_bytes) {
    const auto launch = [&]<class Texel>(Texel) {
        const dim3 block(32, 8);
        const dim3 grid(ceil_div(size.width, block.x), ceil_div(size.height, block.y));
        const ImageView<const Texel> from{static_cast<const Texel*>(texels), size.width, size.height, stride};
        write_surface<<<grid, block, 0, device.stream()>>>(from, to.surface());
        check_launch("write_surface");
    };
    switch (texel_bytes) {
        case 1:
            return launch(uchar1{});
        case 2:
            return launch(ushort1{});
        case 4:
            return launch(uint1{});
        case 8:
            return launch(uint2{});
        default:
            return launch(uint4{});
    }
}

}  // namespace midview::gl
