// The layout of the main window: the top bar, the transport bar, the side panel and the canvas.
#pragma once

#include "app/window/ui/menus.hpp"
#include "app/window/ui/side_panel.hpp"

namespace midview::ui {

class Controls {
public:
    Controls(Viewer& viewer, MainWindow& window);

    /// Handles this frame's input and lays out all widgets. Call it inside an ImGui frame.
    void lay_out();

    const Canvas& canvas() const { return canvas_; }
    /// Returns whether the user is dragging a slider or typing a text.
    bool editing() const { return editing_; }
    /// Returns whether the timing figures on the screen are due for a refresh.
    bool outdated() const { return viewer_.choices.options.controls && !window_.minimised() && timing_.outdated(); }
    bool take_screenshot_request() { return menus_.take_screenshot_request(); }
    /// Returns the window's title. The player must have a frame.
    std::string title() const;

private:
    void take_input();
    /// Lays out the menus, the layer buttons and the status, and returns the bar's height.
    float top_bar();
    void status();
    /// Lays out the rows under the picture at the bottom of `area`, and returns their height.
    float bottom_bar(Box area);

    Viewer& viewer_;
    MainWindow& window_;
    Canvas canvas_;
    TimingPage timing_;
    Menus menus_;
    SidePanel side_panel_;
    bool editing_ = false;
};

}  // namespace midview::ui
