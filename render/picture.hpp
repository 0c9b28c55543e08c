// What a renderer has drawn.
#pragma once

#include "core/colour.hpp"
#include "core/image.hpp"

namespace midview {

/// Belongs to its renderer, is used on that renderer's thread, and lasts until the next draw.
class Picture {
public:
    virtual ~Picture() = default;

    virtual Size size() const = 0;
    /// Copies the pixels to host memory, and waits for them.
    virtual void read(ImageView<Rgb> to) const = 0;
    /// The pixels in the memory of the renderer's device, ordered in its stream, or empty if they lie elsewhere.
    /// Alpha holds the occlusion mask.
    virtual ImageView<const Rgba> on_device() const { return {}; }
    /// The same as `read` for the occlusion mask: 255 where the warp gave up and the fill pass painted, else 0.
    virtual void read_occlusions(ImageView<Grey> to) const = 0;

    /// An opaque GL_TEXTURE_2D whose first row is the top one. Any renderer can give one.
    virtual unsigned texture() const = 0;
    /// The occlusion mask as such a texture, in white on black.
    virtual unsigned occlusion_texture() const = 0;
};

}  // namespace midview
