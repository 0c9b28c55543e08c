// The window with the controls: its OpenGL context, its input and Dear ImGui's frame.
#pragma once

#include <deque>
#include <optional>
#include <utility>

#include "app/window/screen/glfw.hpp"
#include "core/camera.hpp"

namespace midview {

struct KeyPress {
    int key = 0;        ///< A GLFW key code. Letters follow the keyboard's layout.
    int modifiers = 0;  ///< GLFW_MOD_SHIFT, GLFW_MOD_CONTROL, both or neither.
    bool repeated = false;
};

class MainWindow {
public:
    /// Opens the window and makes its context current on this thread. An empty size or a scale of 0 is chosen to suit
    /// the monitor.
    MainWindow(Size size, float ui_scale);
    MainWindow(const MainWindow&) = delete;
    MainWindow& operator=(const MainWindow&) = delete;
    ~MainWindow();

    /// Processes events, waiting up to `seconds` for the first. Returns whether the window must be drawn again.
    bool wait_for_input(double seconds);

    /// These begin and end an ImGui frame.
    void begin_widgets();
    void end_widgets();
    /// Draws the last frame's widgets into the bound framebuffer. It may be called more than once.
    void draw_widgets();
    void present() { glfwSwapBuffers(window_.get()); }

    /// Returns this frame's key presses, except for those that a text field took.
    const std::vector<KeyPress>& key_presses() const { return key_presses_; }
    std::vector<std::string> take_dropped_files() { return std::exchange(dropped_files_, {}); }

    /// Returns the place of the window's client area on the desktop.
    Rect area() const { return area_; }
    /// Returns whether the position of area() is true. On Wayland it is known only in full screen.
    bool knows_position() const { return knows_position_ || full_screen(); }
    Size framebuffer_size() const { return framebuffer_size_; }
    bool minimised() const { return iconified_ || framebuffer_size_.empty(); }
    bool full_screen() const { return glfwGetWindowMonitor(window_.get()) != nullptr; }
    void toggle_full_screen();
    void set_title(const std::string& title);
    void close() { glfwSetWindowShouldClose(window_.get(), GLFW_TRUE); }
    bool closed() const { return glfwWindowShouldClose(window_.get()); }

private:
    /// A key press or release, a typed character if `letter` is set, or a turn of the wheel if `wheel` is. An empty
    /// event stands for a frame in which no key is forwarded.
    struct KeyEvent {
        int key = 0;
        int scancode = 0;
        int action = 0;
        int modifiers = 0;
        unsigned letter = 0;
        double wheel = 0;
    };

    /// Notes that the window must be drawn again, and returns the object that owns it.
    static MainWindow& mark_dirty(GLFWwindow* window);
    void install_callbacks();
    void read_geometry();
    void forward_keys();
    void place_pointer_at_click();

    glfw::Library library_;
    glfw::Window window_;
    bool knows_position_;
    float chosen_scale_;
    float scale_ = 0;
    Rect windowed_area_;
    std::string title_;

    // These are cached, because each query to an X server is a round trip.
    Rect area_;
    Size framebuffer_size_;
    bool iconified_ = false;

    bool dirty_ = true;
    std::deque<KeyEvent> key_events_;
    std::vector<KeyPress> key_presses_;
    Point pointer_;  ///< Where the pointer was at the latest event.
    std::optional<Point> pressed_at_;
    std::optional<Point> released_at_;
    std::vector<std::string> dropped_files_;
};

}  // namespace midview
