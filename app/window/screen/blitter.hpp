// Draws textures into a window or another texture.
#pragma once

#include "app/window/screen/texture_view.hpp"
#include "core/gl/program.hpp"

namespace midview {

/// Where a picture lies on its target, in the target's pixels from the top left.
struct Placement {
    int x = 0;
    int y = 0;
    float scale = 1;

    bool operator==(const Placement&) const = default;
};

/// In the middle of the area.
Placement centred(Size picture, Rect area, float scale);
/// The largest scale at which all of the picture is in the area.
float fitting_scale(Size picture, Size area);

/// Belongs to the context that is current when it is made, and draws into the framebuffer that is bound.
class Blitter {
public:
    /// Into a target whose first row is the top one, as a texture's is.
    void draw(TextureView texture, Placement placement, Rect clip) const { blit(texture, placement, clip, 0); }
    /// Into one whose first row is the bottom one, as a window's is.
    void draw_upside_down(TextureView texture, Placement placement, Rect clip, int target_height) const {
        blit(texture, placement, clip, target_height);
    }

private:
    void blit(TextureView texture, Placement placement, Rect clip, int flip_height) const;

    gl::Program program_{"window_blit.vert", "window_blit.frag"};
};

/// Fills the bound framebuffer with black.
void clear_framebuffer();

}  // namespace midview
