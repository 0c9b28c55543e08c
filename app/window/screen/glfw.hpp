// GLFW's lifetime, windows and monitors.
#pragma once

#include <GLFW/glfw3.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/geometry.hpp"

namespace midview::glfw {

/// Keeps GLFW connected to the display while it lives. The constructor throws if there is no display.
class Library {
public:
    Library();
    Library(const Library&) = delete;
    Library& operator=(const Library&) = delete;
    ~Library() { glfwTerminate(); }
};

struct DestroyWindow {
    void operator()(GLFWwindow* window) const { glfwDestroyWindow(window); }
};
using Window = std::unique_ptr<GLFWwindow, DestroyWindow>;

/// Opens a window with an OpenGL 4.5 context, or throws. The context shares its textures with that of `sharing`, if
/// given.
Window make_window(Size size, const char* title, GLFWwindow* sharing = nullptr);
/// Opens the program's first window with `open`. If that fails under PRIME offload, it tries again without.
Window open_first_window(const std::function<Window()>& open);
/// Returns whether the desktop tells a window its position, which Wayland does not.
bool knows_position(GLFWwindow* window);
Size framebuffer_size(GLFWwindow* window);

struct Monitor {
    GLFWmonitor* handle = nullptr;
    std::string name;
    Rect area;  ///< The monitor's place on the desktop.
};

/// Returns the monitors, the primary one first. GLFW may invalidate their handles when it next processes events.
std::vector<Monitor> monitors();
/// Makes the window full screen in the monitor's current mode, so that each of its pixels is one of the screen's.
void make_full_screen(GLFWwindow* window, const Monitor& monitor);

}  // namespace midview::glfw
