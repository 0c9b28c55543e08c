// A synthesizer's warp and fill passes as one pixel stage. Include this header from `.cu` files only.
#pragma once

#include "render/for_each_view_pixel.hpp"
#include "render/synthesizer.hpp"

namespace midview {

/// One thread paints one pixel of one view. A branch takes the place of early-Z: the fill runs only where the warp
/// has returned an alpha of 1. `Shaders` has the two functions that the fragment shaders call, and the plan's `Entry`.
template <class Shaders>
struct WarpAndFill {
    StereoPair eyes;
    ImageView<const typename Shaders::Entry> plan;
    glsl::Views views;
    ImageView<Rgba> picture;

    MIDVIEW_HD int calls(int /*stack_row*/) const { return views.window.x; }

    MIDVIEW_HD void operator()(int x, const ViewRow& row) const {
        const glsl::View& view = row.view;
        const int y = row.y;
        glsl::vec4 colour = Shaders::warp(eyes.left, eyes.right, plan, views, view, glsl::ivec2(x, y));
        if (colour.w != 0) colour = Shaders::fill(eyes.left, eyes.right, plan, views, view, glsl::ivec2(x, y));
        picture(view.corner.x + x, view.corner.y + y) = glsl::to_pixel(colour);
    }
};

template <class Shaders>
void warp_and_fill(const Device& device, const Drawing& drawing, ImageView<Rgba> picture) {
    const glsl::Views& views = drawing.layout.views;
    for_each_view_pixel(device, views.window.x,
                        WarpAndFill<Shaders>{SynthesisInputs(drawing.sources).doubled,
                                             drawing.plan.entries<typename Shaders::Entry>(), views, picture});
}

}  // namespace midview
