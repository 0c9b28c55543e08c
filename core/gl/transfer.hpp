// Transfers images from a device's memory into OpenGL textures, through CUDA interop where that works.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "core/device.hpp"
#include "core/geometry.hpp"
#include "core/gl/texture.hpp"
#include "core/pool.hpp"

namespace midview::gl {

class CudaTexture;

/// A texture's registration with CUDA, which must be destroyed before the texture. The four functions below are defined
/// only in a build with the toolkit.
using Registration = std::shared_ptr<CudaTexture>;

/// Throws if the texture's context cannot share memory with the current card.
Registration register_with_cuda(unsigned texture);

/// Maps the textures that are not mapped yet. Later work on the device waits for the OpenGL commands so far.
void map_for_cuda(const Device& device, std::span<CudaTexture* const> textures);
/// Unmaps the textures that are mapped. Later OpenGL commands wait for the device's work so far.
void unmap_from_cuda(const Device& device, std::span<CudaTexture* const> textures);

/// Queues a copy from the card's memory into a texture that is mapped.
void write_texture(const Device& device, CudaTexture& to, const void* texels, Size size, int stride,
                   std::size_t texel_bytes);

/// A texture that a GlTransfer fills, and remakes when the image's size or format changes.
class SharedTexture {
public:
    const Texture& texture() const { return texture_; }

private:
    friend class GlTransfer;
    Texture texture_;
    Registration registration_;
    Buffer pinned_;
    Revision revision_ = 0;  ///< The revision of the image in the texture, or 0 if it is unknown.
};

/// A GlTransfer copies CUDA images through interop, all in one mapping. Where the context cannot share memory with the
/// card (WSL2, remote or software OpenGL), it copies through pinned memory instead, with the same result, and gives one
/// notice of that.
class GlTransfer {
public:
    enum class Route { host, interop, pinned };
    using Registrar = std::function<Registration(unsigned texture)>;

    /// The default registrar is register_with_cuda.
    explicit GlTransfer(Device device, Registrar registrar = {});

    /// Adds a copy to the next send(). The image and the texture must live until then. `T` is a texel of the format, or
    /// a part of one.
    template <class T>
    void add(SharedTexture& to, ImageView<T> from, Format format, Revision revision = 0) {
        const int parts = int(texel_bytes(format) / sizeof(T));
        add(to, from.data, {from.width / parts, from.height}, from.stride / parts, format, revision);
    }
    /// Adds a copy unless the texture holds that image already. Returns whether it has added one.
    template <class T>
    bool add(SharedTexture& to, const SharedImage<T>& from, Format format) {
        if (to.revision_ == from.revision()) return false;
        add(to, from, format, from.revision());
        return true;
    }

    /// Makes the added copies, which later OpenGL commands then see. It waits for the device's earlier work.
    void send();
    /// Maps the textures of the last send() in advance; OpenGL must not use them again before the next send(). Mapping
    /// while the card is still in the OpenGL context halves the context switches of a frame. The textures must then
    /// live as long as the GlTransfer is used.
    void map_for_next_frame();

    Route route() const { return route_; }

private:
    struct Copy {
        SharedTexture* to;
        const void* texels;
        int stride;
        Revision revision;
    };

    void add(SharedTexture& to, const void* texels, Size size, int stride, Format format, Revision revision);
    void share(SharedTexture& shared);
    /// Unmaps and forgets the textures, before one is remade or the route changes.
    void unmap_all();
    void send_through_interop();
    void send_through_pinned_memory();

    Device device_;
    Registrar registrar_;
    Route route_;
    Fence computed_;
    std::vector<Copy> queued_;
    std::vector<Copy> sending_;
    std::vector<CudaTexture*> sent_;
    std::vector<CudaTexture*> mapped_;
};

}  // namespace midview::gl
