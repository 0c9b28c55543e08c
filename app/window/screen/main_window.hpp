// The window with the controls: its OpenGL context, its input and Dear ImGui's frame.
#pragma once

#include <deque>
#include <utility>

#include "app/window/screen/glfw.hpp"

namespace midview {

struct KeyPress {
    int key = 0;        ///< GLFW's, with letters as the keyboard's layout has them.
    int modifiers = 0;  ///< Of GLFW_MOD_SHIFT and GLFW_MOD_CONTROL.
    bool repeated = false;
};

class MainWindow {
public:
    /// An empty size suits the monitor, and so does a scale of 0. The context is current on this thread from here on.
    MainWindow(Size size, float ui_scale);
    MainWindow(const MainWindow&) = delete;
    MainWindow& operator=(const MainWindow&) = delete;
    ~MainWindow();

    /// Handles events, waiting that long for the first. Returns whether the window has to be drawn again.
    bool wait_for_input(double seconds);

    /// Brackets the making of the widgets.
    void begin_widgets();
    void end_widgets();
    /// Draws them into the framebuffer that is bound, as often as wanted.
    void draw_widgets();
    void present() { glfwSwapBuffers(window_.get()); }

    /// Those of this frame that no text field has taken.
    const std::vector<KeyPress>& key_presses() const { return key_presses_; }
    std::vector<std::string> take_dropped_files() { return std::exchange(dropped_files_, {}); }

    /// Of its drawable part, on the desktop.
    Rect area() const { return area_; }
    Size framebuffer_size() const { return framebuffer_size_; }
    bool minimised() const { return iconified_ || framebuffer_size_.empty(); }
    bool full_screen() const { return glfwGetWindowMonitor(window_.get()) != nullptr; }
    void toggle_full_screen();
    void set_title(const std::string& title);
    void close() { glfwSetWindowShouldClose(window_.get(), GLFW_TRUE); }
    bool closed() const { return glfwWindowShouldClose(window_.get()); }

private:
    /// A key's change or, with a `letter`, a typed character. With neither, a frame in which no key is passed on.
    struct KeyEvent {
        int key = 0;
        int scancode = 0;
        int action = 0;
        int modifiers = 0;
        unsigned letter = 0;
    };

    static MainWindow& touched(GLFWwindow* window);
    void install_callbacks();
    void measure();
    void pass_on_keys();

    glfw::Library library_;
    glfw::Window window_;
    float chosen_scale_;
    float scale_ = 0;
    Rect windowed_area_;
    std::string title_;

    // Kept, because each question to an X server is a round trip.
    Rect area_;
    Size framebuffer_size_;
    bool iconified_ = false;

    bool touched_ = true;
    std::deque<KeyEvent> key_events_;
    std::vector<KeyPress> key_presses_;
    std::vector<std::string> dropped_files_;
};

}  // namespace midview
