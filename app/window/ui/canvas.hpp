// The picture's part of the window: where the picture lies in it, and what the mouse does there.
#pragma once

#include "app/window/presenter.hpp"
#include "app/window/ui/widgets.hpp"

namespace midview::ui {

/// The canvas places the picture but leaves drawing it to a Blitter, because ImGui cannot draw it pixel for pixel.
class Canvas {
public:
    Canvas(Choices& choices, const Player& player, Presenter& presenter, Captures& captures, const Notices& notices)
        : choices_(choices), player_(player), presenter_(presenter), captures_(captures), notices_(notices) {}

    /// Lays out the canvas in `box`. `window` is the whole window's place on the desktop.
    void lay_out(Box box, Rect window);

    void fit();
    void show_actual_pixels() {
        zoom(1 / placement_.scale);
        scale_ = 1;
    }
    void zoom(float factor);

    /// These return the canvas's area and the picture's place, in the framebuffer's pixels.
    Rect area() const { return area_; }
    Placement placement() const { return placement_; }
    /// Returns the pointer's place, from -1 to 1 across the area, or nothing if it is elsewhere.
    std::optional<Point> pointer() const { return pointer_; }

private:
    /// What the button that is held down does. A click becomes a drag once the mouse has moved.
    enum class Gesture { click, drag, aim, box, pan };

    /// Returns the scale that applies until the user zooms.
    float fitted_scale() const;
    void place();
    void drag_wipe(Box box);
    void follow_mouse(Box box);
    void begin_gesture();
    void continue_gesture(Box box);
    void drag_viewpoint(ImVec2 moved);
    void aim_window(ImVec2 moved);
    void end_gesture();
    void follow_wheel(Box box);
    /// Returns the mouse's position in the picture's pixels. It may lie outside the picture.
    ImVec2 pointed_pixel() const;
    /// Returns the box from where the button was pressed to the mouse, clipped to the picture.
    Rect drawn_box() const;
    void outline(Rect part) const;
    /// Draws the read-out of the pixel under the mouse.
    void describe_point(Box box);
    Box picture_box() const;

    Choices& choices_;
    const Player& player_;
    Presenter& presenter_;
    Captures& captures_;
    const Notices& notices_;

    float density_ = 1;  ///< Framebuffer pixels per ImGui unit.
    Rect area_;
    Size picture_;
    Placement placement_;
    std::optional<float> scale_;  ///< Empty while the picture is fitted to the area.
    ImVec2 pan_;                  ///< From the area's centre to the picture's, in framebuffer pixels.
    Gesture gesture_ = Gesture::click;
    ImVec2 pixel_at_press_;
    Camera viewpoint_at_press_;
    Look look_at_press_;
    std::optional<Point> pointer_;
};

}  // namespace midview::ui
