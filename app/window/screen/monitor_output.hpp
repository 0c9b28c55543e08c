// The picture alone, full screen on a monitor of its own, while the controls stay in the main window.
#pragma once

#include <optional>

#include "app/window/screen/blitter.hpp"
#include "app/window/screen/glfw.hpp"

namespace midview {

/// The main window's context must be current at every call, and is current again afterwards.
class MonitorOutput {
public:
    /// Takes a monitor's name, or its number from 0. Throws if there is none such.
    explicit MonitorOutput(const std::string& monitor);
    ~MonitorOutput();

    /// Waits for this monitor's refresh; the main window then waits for none.
    void show(TextureView picture, bool unscaled);

    const std::string& monitor_name() const { return monitor_name_; }
    Size size() const { return glfw::framebuffer_size(window_.get()); }
    /// Says so if the last picture had to be unscaled and was not of this size; otherwise empty.
    const std::string& mismatch() const { return mismatch_; }
    /// The user has closed it, or pressed Escape on it.
    bool dismissed() const { return glfwWindowShouldClose(window_.get()); }
    /// GLFW takes a window off a monitor that goes away.
    bool unplugged() const { return glfwGetWindowMonitor(window_.get()) == nullptr; }

private:
    std::string monitor_name_;
    std::string mismatch_;
    glfw::Window window_;
    std::optional<Blitter> blitter_;  ///< Contexts share no vertex arrays, so this one has its own.
};

}  // namespace midview
