// The picture's part of the window: where the picture lies in it, and what the mouse does there.
#pragma once

#include "app/window/ui/widgets.hpp"
#include "app/window/viewer.hpp"

namespace midview::ui {

/// It places the picture but does not draw it, since ImGui could not do so pixel for pixel.
class Canvas {
public:
    explicit Canvas(Viewer& viewer) : viewer_(viewer) {}

    bool show_matches = false;

    /// `window` is the whole window's place on the desktop.
    void lay_out(Box box, Rect window);

    void fit();
    void show_actual_pixels() { scale_ = 1; }
    void zoom(float factor);

    /// Both in the framebuffer's pixels.
    Rect area() const { return area_; }
    Placement placement() const { return placement_; }

private:
    float fitted_scale() const;
    void place();
    void drag_wipe(Box box);
    void follow_mouse(Box box);
    void converge_at(ImVec2 pixel);
    void describe_point(Box box, ImVec2 pixel);
    Box picture_box() const;

    Viewer& viewer_;
    float density_ = 1;  ///< Pixels of the framebuffer to one of ImGui's units.
    Rect area_;
    Size picture_;
    Placement placement_;
    std::optional<float> scale_;  ///< Empty while the picture is fitted to the area.
    ImVec2 pan_;                  ///< Of the picture's middle from the area's, in the framebuffer's pixels.
    float viewpoint_at_press_ = 0;
    bool dragged_ = false;
};

}  // namespace midview::ui
