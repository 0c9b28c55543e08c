// OpenGL contexts, a window's or a surfaceless one, and the handles that own objects in them.
#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "core/device.hpp"

namespace midview::gl {

using Function = void (*)();

/// Loads the functions of the current context, as `load(glfwGetProcAddress)`. Throws unless it is OpenGL 4.5 or later.
void load(Function (*find)(const char* name));

/// Makes sure that a context is current on this thread for as long as the result is held. If none is, it makes a
/// surfaceless one, on the device's own card if it can. Throws if there is no OpenGL 4.5.
std::shared_ptr<void> hold_context(const Device& device);

/// Returns the current context's name for its hardware.
std::string renderer_name();

/// Throws DeviceLost if the driver has reset the context, and otherwise if a call since the last check has failed:
/// OutOfMemory, where that was the cause.
void check(const char* doing);

struct Adapter {
    std::string renderer;
    std::string version;
    int cuda_index = -1;  ///< CUDA's number for the same card, or -1.
    bool software = false;
};

/// Lists the devices that offer OpenGL 4.5 without a display. No context may be current on this thread.
std::vector<Adapter> list_adapters();

enum class Kind { texture, framebuffer, buffer, vertex_array, shader, program, query };

/// Returns how many OpenGL objects all handles own, in every context.
int live_objects();

/// These two functions implement Handle.
void count_new_object();
void destroy(Kind kind, unsigned name);

template <Kind kKind>
class Handle {
public:
    Handle() = default;
    explicit Handle(unsigned name) : name_(name) {
        if (name_ != 0) count_new_object();
    }
    Handle(Handle&& other) noexcept : name_(std::exchange(other.name_, 0)) {}
    Handle& operator=(Handle&& other) noexcept {
        std::swap(name_, other.name_);
        return *this;
    }
    ~Handle() {
        if (name_ != 0) destroy(kKind, name_);
    }

    /// Makes one object with a function of the glCreate family, whose leading arguments follow it.
    template <class Create, class... Arguments>
    static Handle create(Create function, Arguments... arguments) {
        unsigned name = 0;
        function(arguments..., 1, &name);
        return Handle(name);
    }

    unsigned name() const { return name_; }

private:
    unsigned name_ = 0;
};

}  // namespace midview::gl
