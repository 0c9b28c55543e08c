#include "app/window/screen/glfw.hpp"

#include "app/window/screen/prime_offload.hpp"
#include "core/error.hpp"
#include "core/log.hpp"

namespace midview::glfw {
namespace {

const char* last_error() {
    const char* description = nullptr;
    glfwGetError(&description);
    return description ? description : "no reason given";
}

void connect() {
    if (glfwInit()) return;
    throw Error("cannot open a window ({}); `midview render` makes the same pictures without one", last_error());
}

}  // namespace

Library::Library() {
    connect();
}

Window make_window(Size size, const char* title, GLFWwindow* sharing) {
    glfwDefaultWindowHints();
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 4);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 5);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_CONTEXT_ROBUSTNESS,
                   GLFW_LOSE_CONTEXT_ON_RESET);  // Without robustness, a GPU reset would go unreported.
    glfwWindowHint(GLFW_DEPTH_BITS, 0);
    glfwWindowHint(GLFW_STENCIL_BITS, 0);
    // A full-screen picture stays up while the controls have the keyboard.
    glfwWindowHint(GLFW_AUTO_ICONIFY, GLFW_FALSE);
    glfwWindowHint(GLFW_FOCUSED, sharing == nullptr);
    glfwWindowHintString(GLFW_X11_CLASS_NAME, "Midview");
    glfwWindowHintString(GLFW_X11_INSTANCE_NAME, "midview");
    Window window(glfwCreateWindow(size.width, size.height, title, nullptr, sharing));
    if (window) return window;
    throw Error("cannot open a window with OpenGL 4.5 ({}); `midview render` works without one", last_error());
}

Window open_first_window(const std::function<Window()>& open) {
    try {
        return open();
    } catch (const Error&) {
        if (!withdraw_prime_offload()) throw;
    }
    notice("this desktop cannot draw the window on the NVIDIA card (PRIME offload), so it uses its own GPU");
    glfwTerminate();  // GLX chooses its vendor once for each connection to the display.
    connect();
    return open();
}

bool knows_position(GLFWwindow* window) {
    glfwGetError(nullptr);
    glfwGetWindowPos(window, nullptr, nullptr);
    return glfwGetError(nullptr) == GLFW_NO_ERROR;
}

Size framebuffer_size(GLFWwindow* window) {
    Size size;
    glfwGetFramebufferSize(window, &size.width, &size.height);
    return size;
}

std::vector<Monitor> monitors() {
    int count = 0;
    GLFWmonitor** handles = glfwGetMonitors(&count);
    std::vector<Monitor> found;
    for (int index = 0; index < count; ++index) {
        const GLFWvidmode* mode = glfwGetVideoMode(handles[index]);
        if (!mode) continue;
        Monitor monitor{handles[index], glfwGetMonitorName(handles[index]), {0, 0, mode->width, mode->height}};
        glfwGetMonitorPos(monitor.handle, &monitor.area.x, &monitor.area.y);
        found.push_back(std::move(monitor));
    }
    return found;
}

void make_full_screen(GLFWwindow* window, const Monitor& monitor) {
    const GLFWvidmode* mode = glfwGetVideoMode(monitor.handle);
    glfwSetWindowMonitor(window, monitor.handle, 0, 0, monitor.area.width, monitor.area.height,
                         mode ? mode->refreshRate : GLFW_DONT_CARE);
}

}  // namespace midview::glfw
