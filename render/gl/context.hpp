// OpenGL contexts: a window's, or a surfaceless one of our own.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/device.hpp"

namespace midview {

/// Asks for the NVIDIA card on a hybrid laptop (PRIME offload), unless the user has chosen. Call it before the first
/// window is made, while the program has one thread.
void prefer_nvidia_gl();

namespace gl {

using Function = void (*)();

/// Loads the functions of the current context, as `load(glfwGetProcAddress)`. Throws unless it is OpenGL 4.5 or later.
void load(Function (*find)(const char* name));

/// Whether a loaded context that is not a surfaceless one of ours is current on this thread.
bool window_is_current();

/// Makes sure that a context is current on this thread for as long as the result is held. If none is, it makes a
/// surfaceless one, on the device's own card if it can. Throws if there is no OpenGL 4.5.
std::shared_ptr<void> hold_context(const Device& device);

/// The current context's name for its hardware.
std::string renderer_name();

/// Throws DeviceLost if the driver has reset the context, and otherwise if a call since the last check has failed:
/// OutOfMemory, where that was the cause.
void check(const char* doing);

struct Adapter {
    std::string renderer;
    std::string version;
    int cuda_index = -1;  ///< The same card as CUDA numbers it, if it does.
    bool software = false;
};

/// The devices that offer OpenGL 4.5 with no display. No context may be current on this thread.
std::vector<Adapter> list_adapters();

}  // namespace gl
}  // namespace midview
