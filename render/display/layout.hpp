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
    int first_row = 0;         ///< The row of the scaled content that is the eyes' first.
    float depth_strength = 1;  ///< The baselines between the outermost cameras.
    float scale = 1;           ///< A view's pixels for each of the source's, along a row.
};

/// Which part of a frame's content the views may show. Both members are in shares of the content's size.
struct Crop {
    glsl::vec2 margin{0};     ///< The strip at each edge that is zoomed out of the picture.
    glsl::vec2 centre{0.5f};  ///< The point that comes as near to the middle as it can, before any pan.
};

/// Lays out the views, without their cameras. The panel is read only for a multi-view display.
ViewLayout lay_out(const Frame& source, const DisplaySettings& display, const Panel& panel, const Crop& crop = {});

/// Returns the layout of `count` of those views, with their windows one below the other and no bars.
ViewLayout stacked(ViewLayout layout, int count);

/// The cameras of a display's views, which are spread evenly along a line parallel to the eyes' baseline.
struct CameraRow {
    Camera middle{.x = 0.5f};
    float span = 0;         ///< The baselines from the first view to the last.
    float convergence = 0;  ///< The disparity in the screen's plane, in the source's pixels for each unit of position.
    Optics optics{};        ///< They are needed only if the cameras have moved forwards or back.

    /// Returns the cameras of `count` views from number `first` on, if the whole row has `all` views.
    CameraRow part(int first, int count, int all) const;
};

/// Expresses the cameras relative to the source's eyes. Call it once for a layout.
void place_cameras(ViewLayout& layout, const CameraRow& cameras, const Frame& source);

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
