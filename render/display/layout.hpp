// Works out which views a display needs, and where they lie.
#pragma once

#include <optional>

#include "core/frame.hpp"
#include "render/display/panel.hpp"
#include "render/glsl.hpp"

namespace midview {

struct ViewLayout {
    glsl::Views views{};
    Size scaled;               ///< The size of the frame's content at the views' scale.
    int first_row = 0;         ///< The row of the scaled content at the top of a view's window.
    float depth_strength = 1;  ///< The baselines between the outermost cameras.
    float scale = 1;           ///< A view's pixels for each of the source's, along a row.
};

/// Lays out the views, without their cameras. The panel is read only for a multi-view display.
ViewLayout lay_out(const Frame& source, const DisplaySettings& display, const Panel& panel);

/// The cameras of a display's views, which are spread evenly along the eyes' baseline.
struct CameraRow {
    float middle = 0.5f;
    float span = 0;         ///< The baselines from the first view to the last.
    float convergence = 0;  ///< The disparity in the screen's plane, in the source's pixels.
};

void place_cameras(ViewLayout& layout, CameraRow cameras);

/// Returns nothing for a display whose picture is simply the tiled views.
std::optional<glsl::Composition> composition_for(const ViewLayout& layout, DisparityRange range,
                                                 const DisplaySettings& display, const Panel& panel);

struct ViewPixel {
    int index;
    glsl::ivec2 pixel;  ///< The pixel within that view's window.
};

/// Returns what a pixel of the picture shows, or nothing on a bar. Where views are interleaved, it answers for the
/// middle view.
std::optional<ViewPixel> view_pixel_at(const glsl::Views& views, const std::optional<glsl::Composition>& composition,
                                       glsl::ivec2 pixel);

}  // namespace midview
