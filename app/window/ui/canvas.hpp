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
    void show_actual_pixels() {
        zoom(1 / placement_.scale);
        scale_ = 1;
    }
    void zoom(float factor);

    /// Both in the framebuffer's pixels.
    Rect area() const { return area_; }
    Placement placement() const { return placement_; }

private:
    /// What the button that is held down does. A click becomes a drag once the mouse has moved.
    enum class Gesture { click, drag, box, pan };

    float fitted_scale() const;
    void place();
    void drag_wipe(Box box);
    void follow_mouse(Box box);
    void begin_gesture();
    void continue_gesture(Box box);
    void end_gesture();
    void follow_wheel(Box box);
    /// The picture's pixel under the mouse, which may lie outside it.
    ImVec2 pointed_pixel() const;
    /// From where the button was pressed to the mouse, within the picture.
    Rect drawn_box() const;
    void outline(Rect part) const;
    void describe_point(Box box);
    Box picture_box() const;

    Viewer& viewer_;
    float density_ = 1;  ///< Pixels of the framebuffer to one of ImGui's units.
    Rect area_;
    Size picture_;
    Placement placement_;
    std::optional<float> scale_;  ///< Empty while the picture is fitted to the area.
    ImVec2 pan_;                  ///< Of the picture's middle from the area's, in the framebuffer's pixels.
    Gesture gesture_ = Gesture::click;
    ImVec2 pixel_at_press_;
    float viewpoint_at_press_ = 0;
};

}  // namespace midview::ui
