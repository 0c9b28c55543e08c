// A texture to draw into and read back.
#pragma once

#include "app/window/layer.hpp"
#include "core/colour.hpp"
#include "core/image.hpp"
#include "render/gl/texture.hpp"

namespace midview {

class Offscreen {
public:
    /// Makes it the target of draws, at that size.
    void bind(Size size) {
        if (texture_.size() != size) {
            texture_ = gl::Texture(size, gl::Format::rgba8);
            framebuffer_ = gl::Framebuffer(texture_);
        }
        framebuffer_.bind();
    }

    TextureView view() const { return {texture_.name(), texture_.size()}; }
    /// To host memory; it waits.
    void read(ImageView<Rgb> to) const { texture_.download(to.data, to.stride, 3); }

private:
    gl::Texture texture_;
    gl::Framebuffer framebuffer_;
};

}  // namespace midview
