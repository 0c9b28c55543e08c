#include "app/window/screen/monitor_output.hpp"

#include <glad/gl.h>

#include "core/error.hpp"
#include "core/log.hpp"

namespace midview {
namespace {

glfw::Monitor find_monitor(const std::string& wanted) {
    const std::vector<glfw::Monitor> monitors = glfw::monitors();
    std::string list;
    for (std::size_t index = 0; index < monitors.size(); ++index) {
        const glfw::Monitor& monitor = monitors[index];
        if (monitor.name == wanted || std::to_string(index) == wanted) return monitor;
        list += fmt::format("{}{} ({}, {}x{})", index ? ", " : "", index, monitor.name, monitor.area.width,
                            monitor.area.height);
    }
    throw UsageError("--monitor {}: there is no such monitor; there are: {}", wanted, list);
}

/// Makes the window's context current. A fence makes its commands wait, on the GPU, for those of the old context, so
/// that it never reads a half-drawn texture.
void switch_context(GLFWwindow* window) {
    GLsync done = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    glFlush();
    glfwMakeContextCurrent(window);
    glWaitSync(done, 0, GL_TIMEOUT_IGNORED);
    glDeleteSync(done);
}

class ScopedContext {
public:
    explicit ScopedContext(GLFWwindow* window) { switch_context(window); }
    ScopedContext(const ScopedContext&) = delete;
    ScopedContext& operator=(const ScopedContext&) = delete;
    ~ScopedContext() { switch_context(before_); }

private:
    GLFWwindow* before_ = glfwGetCurrentContext();
};

void close_on_escape(GLFWwindow* window, int key, int /*scancode*/, int /*action*/, int /*modifiers*/) {
    if (key == GLFW_KEY_ESCAPE) glfwSetWindowShouldClose(window, GLFW_TRUE);
}

}  // namespace

MonitorOutput::MonitorOutput(const std::string& monitor) {
    const glfw::Monitor chosen = find_monitor(monitor);
    monitor_name_ = chosen.name;
    window_ = glfw::make_window(chosen.area.size(), "Midview output", glfwGetCurrentContext());
    glfw::make_full_screen(window_.get(), chosen);
    glfwSetInputMode(window_.get(), GLFW_CURSOR, GLFW_CURSOR_HIDDEN);
    glfwSetKeyCallback(window_.get(), close_on_escape);
    {
        const ScopedContext context(window_.get());
        blitter_.emplace();
        glfwSwapInterval(1);
    }
    glfwSwapInterval(0);
}

MonitorOutput::~MonitorOutput() {
    glfwSwapInterval(1);
    const ScopedContext context(window_.get());
    blitter_.reset();
}

void MonitorOutput::show(TextureView picture, bool unscaled) {
    const ScopedContext context(window_.get());
    const Rect all{0, 0, size().width, size().height};
    std::string mismatch;
    if (picture && unscaled && picture.size != all.size()) {
        mismatch = fmt::format(
            "the picture is made for {}x{}, but {} shows {}x{}; choose the panel's own monitor, at its native "
            "resolution and with no scaling",
            picture.size.width, picture.size.height, monitor_name_, all.width, all.height);
        if (mismatch != mismatch_) warn("{}", mismatch);
    }
    mismatch_ = mismatch;
    clear_framebuffer();
    if (picture) {
        // An unscaled picture starts at the screen's corner, from which its lenses or rows are counted.
        const Placement placement =
            unscaled ? Placement{} : centred(picture.size, all, fitting_scale(picture.size, all.size()));
        blitter_->draw_flipped(picture, placement, all, all.height);
    }
    glfwSwapBuffers(window_.get());
}

}  // namespace midview
