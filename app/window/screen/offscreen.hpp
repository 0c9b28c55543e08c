// A texture to draw into and read back.
#pragma once

#include <utility>

#include "app/window/screen/texture_view.hpp"
#include "core/colour.hpp"
#include "core/gl/texture.hpp"
#include "core/image.hpp"

namespace midview {

class Offscreen {
public:
    /// Makes it the target of draws, at that size.
    void bind(Size size) {
        if (texture_.size() != size) {
            gl::Texture made(size, gl::Format::rgba8);
            framebuffer_ = gl::Framebuffer(made);
            texture_ = std::move(made);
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
