// Textures that CUDA may write. Defined only in builds with the toolkit.
#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "core/device.hpp"

struct cudaGraphicsResource;

namespace midview::gl {

/// Ends the sharing when it dies, which must be before the texture does.
using Registration = std::shared_ptr<cudaGraphicsResource>;

/// Throws if the texture's context cannot share memory with the current card.
Registration register_with_cuda(unsigned texture);

struct InteropCopy {
    cudaGraphicsResource* to;
    const void* from;
    std::size_t pitch;
    std::size_t row_bytes;
    std::size_t rows;
};

/// Maps all the textures at once, queues the copies and unmaps them. Later OpenGL commands see the result.
void copy_through_interop(const Device& device, std::span<const InteropCopy> copies);

}  // namespace midview::gl
