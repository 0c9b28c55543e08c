// All that is laid out in the main window, and all that its menus and keys do.
#pragma once

#include "app/window/ui/actions.hpp"
#include "app/window/ui/file_chooser.hpp"
#include "app/window/ui/side_panel.hpp"

namespace midview::ui {

class Controls {
public:
    Controls(Viewer& viewer, MainWindow& window);

    /// Within an ImGui frame.
    void lay_out();

    const Canvas& canvas() const { return canvas_; }
    /// Whether a slider is being dragged, or a text typed.
    bool in_hand() const { return in_hand_; }
    /// Whether figures on show have changed though nothing else has.
    bool outdated() const { return viewer_.options.controls && !window_.minimised() && timing_.outdated(); }
    bool take_screenshot_request() { return std::exchange(screenshot_wanted_, false); }
    /// Once there is a frame.
    std::string title() const;

private:
    // In menus.cpp.
    void declare_file_menu();
    void declare_play_menu();
    void declare_view_menu();
    void declare_show_menu();
    void declare_cut_menu();
    void declare_capture_menu();
    void declare_help_menu();
    void cycle(const char* choice, int step);

    void take_input();
    float top_bar();
    void status();

    Viewer& viewer_;
    MainWindow& window_;
    Canvas canvas_;
    TimingPage timing_;
    SidePanel side_panel_;
    FileChooser chooser_;
    Actions actions_;
    bool help_open_ = false;
    bool in_hand_ = false;
    bool screenshot_wanted_ = false;
};

}  // namespace midview::ui
