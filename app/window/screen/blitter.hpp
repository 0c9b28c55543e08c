// Draws textures into a window or into another texture.
#pragma once

#include <utility>

#include "core/colour.hpp"
#include "core/geometry.hpp"
#include "core/gl/program.hpp"
#include "core/gl/texture.hpp"
#include "core/image.hpp"

namespace midview {

/// A reference to a GL_TEXTURE_2D that another object owns. The texture's first row is the top one.
struct TextureView {
    unsigned name = 0;
    Size size;

    explicit operator bool() const { return name != 0; }
};

/// Where a picture lies on its target, in the target's pixels from the top left.
struct Placement {
    int x = 0;
    int y = 0;
    float scale = 1;

    bool operator==(const Placement&) const = default;
};

/// Returns the placement that centres the picture in the area.
Placement centred(Size picture, Rect area, float scale);
/// Returns the largest scale at which the whole picture fits the area.
float fitting_scale(Size picture, Size area);

/// A blitter belongs to the context that is current when it is made, and draws into the bound framebuffer.
class Blitter {
public:
    /// Draws into a target whose first row is the top one, such as a texture.
    void draw(TextureView texture, Placement placement, Rect clip) const { blit(texture, placement, clip, 0); }
    /// Draws into a target whose first row is the bottom one, such as a window.
    void draw_flipped(TextureView texture, Placement placement, Rect clip, int target_height) const {
        blit(texture, placement, clip, target_height);
    }

private:
    void blit(TextureView texture, Placement placement, Rect clip, int flip_height) const;

    // Each filter is a program of its own, because a software rasteriser would run every branch of a common one.
    gl::Program nearest_{"window_blit.vert", "window_blit_nearest.frag"};
    gl::Program linear_{"window_blit.vert", "window_blit_linear.frag"};
    gl::Program average_{"window_blit.vert", "window_blit_average.frag"};
};

/// Fills the bound framebuffer with black.
void clear_framebuffer();

/// A texture to draw into and read back.
class Offscreen {
public:
    /// Makes the texture the target of draws, and resizes it if need be.
    void bind(Size size) {
        if (texture_.size() != size) {
            gl::Texture made(size, gl::Format::rgba8);
            framebuffer_ = gl::Framebuffer(made);
            texture_ = std::move(made);
        }
        framebuffer_.bind();
    }

    TextureView view() const { return {texture_.name(), texture_.size()}; }
    /// Copies the pixels to host memory, waiting for the GPU.
    void read(ImageView<Rgb> to) const { texture_.download(to.data, to.stride, 3); }

private:
    gl::Texture texture_;
    gl::Framebuffer framebuffer_;
};

}  // namespace midview
