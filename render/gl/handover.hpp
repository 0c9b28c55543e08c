// Carries images from a device's memory into textures.
#pragma once

#include <functional>
#include <vector>

#include "core/image.hpp"
#include "render/gl/interop.hpp"
#include "render/gl/texture.hpp"

namespace midview::gl {

/// A texture that a Handover fills, and remakes when the image's size or format changes.
class SharedTexture {
public:
    const Texture& texture() const { return texture_; }

private:
    friend class Handover;
    Texture texture_;
    Registration registration_;
    Buffer pinned_;
};

/// CUDA images go through interop, all in one mapping. Where the context will not share memory with the card (WSL2,
/// remote or software OpenGL) they go through pinned memory instead, with the same result, and it says so once.
class Handover {
public:
    enum class Route { host, interop, pinned };
    using Registrar = std::function<Registration(unsigned texture)>;

    /// Without a registrar it uses CUDA's.
    explicit Handover(Device device, Registrar registrar = {});

    /// Adds an image to the next `send`, until which both must stay. `T` is one texel of the format.
    template <class T>
    void add(SharedTexture& to, ImageView<T> from, Format format) {
        add(to, from.data, from.size(), from.stride, format);
    }
    /// Later OpenGL commands see the images. Only the pinned route waits for the device.
    void send();
    /// Says that OpenGL has been given its last command for the textures just sent, until the next `send`. Mapping them
    /// now, in OpenGL's turn on the card, halves the switches between the two contexts that a frame costs.
    /// They must then stay for as long as the Handover is used.
    void map_for_next_frame();

    Route route() const { return route_; }

private:
    struct Parcel {
        SharedTexture* to;
        const void* texels;
        int stride;
    };

    void add(SharedTexture& to, const void* texels, Size size, int stride, Format format);
    void share(SharedTexture& shared);
    /// Unmaps and forgets the textures, before one is remade or the route changes.
    void let_go();
    void send_through_interop();
    void send_through_pinned_memory();

    Device device_;
    Registrar registrar_;
    Route route_;
    std::vector<Parcel> parcels_;
    std::vector<Parcel> sending_;
    std::vector<CudaTexture*> sent_;
    std::vector<CudaTexture*> mapped_;
};

}  // namespace midview::gl
