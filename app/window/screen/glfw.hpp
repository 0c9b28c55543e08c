// GLFW's lifetime, windows and monitors.
#pragma once

#include <GLFW/glfw3.h>

#include <memory>
#include <string>
#include <vector>

#include "core/geometry.hpp"

namespace midview::glfw {

/// The connection to the display. Throws if there is none.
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

/// With an OpenGL 4.5 context that shares its textures with that of `sharing`, if given. Throws if it cannot be had.
Window make_window(Size size, const char* title, GLFWwindow* sharing = nullptr);
Size framebuffer_size(GLFWwindow* window);

struct Monitor {
    GLFWmonitor* handle = nullptr;
    std::string name;
    Rect area;  ///< On the desktop.
};

/// The primary one first. They last until events are next handled.
std::vector<Monitor> monitors();
/// In the monitor's present mode, so that a pixel of the window is one of the screen.
void make_full_screen(GLFWwindow* window, const Monitor& monitor);

}  // namespace midview::glfw
