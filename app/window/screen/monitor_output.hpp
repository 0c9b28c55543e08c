// Shows the picture alone, full screen on a monitor of its own, while the controls stay in the main window.
#pragma once

#include <optional>

#include "app/window/screen/blitter.hpp"
#include "app/window/screen/glfw.hpp"

namespace midview {

/// The main window's context must be current at every call, and is current again afterwards.
class MonitorOutput {
public:
    /// Takes a monitor's name, or its number counted from 0. Throws a UsageError if there is no such monitor.
    explicit MonitorOutput(const std::string& monitor);
    ~MonitorOutput();

    /// Draws the picture and waits for this monitor's refresh. The main window does not wait for its own meanwhile.
    void show(TextureView picture, bool unscaled);

    const std::string& monitor_name() const { return monitor_name_; }
    Size size() const { return glfw::framebuffer_size(window_.get()); }
    /// Returns a warning if the last picture must not be scaled and differs from the monitor in size, or else an empty
    /// text.
    const std::string& mismatch() const { return mismatch_; }
    /// Returns whether the user has closed the output or pressed Escape on it.
    bool dismissed() const { return glfwWindowShouldClose(window_.get()); }
    /// Returns whether the monitor has gone, in which case GLFW leaves full-screen mode.
    bool unplugged() const { return glfwGetWindowMonitor(window_.get()) == nullptr; }

private:
    std::string monitor_name_;
    std::string mismatch_;
    glfw::Window window_;
    std::optional<Blitter> blitter_;  ///< Contexts share no vertex arrays, so the output has its own blitter.
};

}  // namespace midview
