// Textures that CUDA may write. Defined only in builds with the toolkit.
#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "core/device.hpp"
#include "core/geometry.hpp"

namespace midview::gl {

class CudaTexture;

/// Ends the sharing when it dies, which must be before the texture does.
using Registration = std::shared_ptr<CudaTexture>;

/// Throws if the texture's context cannot share memory with the current card.
Registration register_with_cuda(unsigned texture);

/// Lends the textures to CUDA: later work on the device waits for the OpenGL commands so far. Those that it has
/// already are left alone.
void map_for_cuda(const Device& device, std::span<CudaTexture* const> textures);
/// Hands back those that CUDA has: later OpenGL commands wait for the device's work so far.
void unmap_from_cuda(const Device& device, std::span<CudaTexture* const> textures);

/// Queues a copy from the card's memory into a texture that is mapped.
void write_texture(const Device& device, CudaTexture& to, const void* texels, Size size, int stride,
                   std::size_t texel_bytes);

}  // namespace midview::gl
