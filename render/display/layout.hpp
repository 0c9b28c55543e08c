// Works out which views a display needs, and where they lie.
#pragma once

#include <optional>

#include "core/scene.hpp"
#include "render/display/panel.hpp"
#include "render/glsl.hpp"

namespace midview {

struct ViewLayout {
    glsl::Views views{};
    Size scaled;        ///< The scene's content at the views' scale.
    int first_row = 0;  ///< Of that, at the top of a window.
    float scale = 1;    ///< A view's pixels for each of the source's, along a row.
};

/// The geometry alone: the cameras are still to be placed. The panel is read only for a multi-view display.
ViewLayout lay_out(const Scene& scene, const DisplaySettings& display, const Panel& panel);

struct Cameras {
    float middle = 0.5f;
    float span = 0;         ///< Eye separations from the first view to the last.
    float convergence = 0;  ///< In the source's pixels.
};

void place_cameras(ViewLayout& layout, Cameras cameras);

/// Nothing for a display whose picture is the views as they lie.
std::optional<glsl::Composition> composition_for(const ViewLayout& layout, DisparityRange range,
                                                 const DisplaySettings& display, const Panel& panel);

struct ViewPixel {
    int index;
    glsl::ivec2 pixel;  ///< In the view's window.
};

/// What a pixel of the picture shows, unless that is a bar. Where views are mingled, it answers for the middle one.
std::optional<ViewPixel> view_pixel_at(const glsl::Views& views, const std::optional<glsl::Composition>& composition,
                                       glsl::ivec2 pixel);

}  // namespace midview
