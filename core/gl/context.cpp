#include "core/gl/context.hpp"

#include <glad/gl.h>
#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <string_view>

#include "core/error.hpp"

namespace midview::gl {
namespace {

struct EglDevice {
    EGLDeviceEXT handle = nullptr;
    int cuda_index = -1;
    bool software = false;
};

template <class Pointer>
Pointer egl_function(const char* name) {
    return reinterpret_cast<Pointer>(eglGetProcAddress(name));
}

std::vector<EglDevice> egl_devices() {
    const auto query = egl_function<PFNEGLQUERYDEVICESEXTPROC>("eglQueryDevicesEXT");
    const auto text_of = egl_function<PFNEGLQUERYDEVICESTRINGEXTPROC>("eglQueryDeviceStringEXT");
    const auto attribute_of = egl_function<PFNEGLQUERYDEVICEATTRIBEXTPROC>("eglQueryDeviceAttribEXT");
    std::array<EGLDeviceEXT, 64> handles{};
    EGLint count = 0;
    if (!query || !text_of || !attribute_of || !query(EGLint(handles.size()), handles.data(), &count)) return {};

    std::vector<EglDevice> devices;
    for (int i = 0; i < count; ++i) {
        const char* listed = text_of(handles[i], EGL_EXTENSIONS);
        const auto has = [&](const char* name) {
            return listed && std::string_view(listed).find(name) != std::string_view::npos;
        };
        EGLAttrib card = -1;
        if (has("EGL_NV_device_cuda") && !attribute_of(handles[i], EGL_CUDA_DEVICE_NV, &card)) card = -1;
        devices.push_back({handles[i], int(card), has("EGL_MESA_device_software")});
    }
    return devices;
}

/// An EGL context without a surface, current on the thread that made it. Its display is never terminated, because other
/// threads may be using it.
class SurfacelessContext {
public:
    explicit SurfacelessContext(const EglDevice& device)
        : display_(eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device.handle, nullptr)) {
        if (!eglInitialize(display_, nullptr, nullptr) || !eglBindAPI(EGL_OPENGL_API)) return;
        context_ = create(EGL_LOSE_CONTEXT_ON_RESET);
        if (!context_) context_ = create(EGL_NO_RESET_NOTIFICATION);  // Not every driver can tell of a reset.
        current_ = context_ && eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, context_);
    }
    SurfacelessContext(const SurfacelessContext&) = delete;
    SurfacelessContext& operator=(const SurfacelessContext&) = delete;
    ~SurfacelessContext() {
        if (current_) eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
        if (context_) eglDestroyContext(display_, context_);
    }

    bool works() const { return current_; }

private:
    EGLContext create(EGLint on_reset) const {
        // clang-format off
        const std::array<EGLint, 9> attributes = {
            EGL_CONTEXT_MAJOR_VERSION, 4, EGL_CONTEXT_MINOR_VERSION, 5,
            EGL_CONTEXT_OPENGL_PROFILE_MASK, EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
            EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY, on_reset,
            EGL_NONE};
        // clang-format on
        return eglCreateContext(display_, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes.data());
    }

    EGLDisplay display_;
    EGLContext context_ = EGL_NO_CONTEXT;
    bool current_ = false;
};

thread_local std::weak_ptr<SurfacelessContext> surfaceless;

std::string text(GLenum name) {
    const GLubyte* value = glGetString(name);
    return value ? reinterpret_cast<const char*>(value) : "";
}

const char* cause_of_reset(GLenum status) {
    if (status == GL_GUILTY_CONTEXT_RESET) return "the driver reset the GPU when a pass faulted or took too long";
    if (status == GL_INNOCENT_CONTEXT_RESET) return "the driver reset the GPU because of another program";
    return "the GPU was reset or removed";
}

}  // namespace

void load(Function (*find)(const char* name)) {
    if (gladLoadGL(find) < GLAD_MAKE_VERSION(4, 5)) {
        throw Error("this graphics driver does not offer OpenGL 4.5; update it, or export with --renderer cpu");
    }
}

std::shared_ptr<void> hold_context(const Device& device) {
    if (auto existing = surfaceless.lock()) return existing;
    if (glGetString && glGetString(GL_VERSION)) return nullptr;  // A window's context is current.

    std::vector<EglDevice> devices = egl_devices();
    const auto rank = [&](const EglDevice& candidate) {
        if (device.is_cuda() && candidate.cuda_index == device.info().index) return 0;
        return candidate.software ? 2 : 1;
    };
    std::stable_sort(devices.begin(), devices.end(), [&](const auto& a, const auto& b) { return rank(a) < rank(b); });
    for (const EglDevice& candidate : devices) {
        auto context = std::make_shared<SurfacelessContext>(candidate);
        if (!context->works()) continue;
        load(eglGetProcAddress);
        surfaceless = context;
        return context;
    }
    throw Error(
        "no device offers OpenGL 4.5 through EGL; install libegl-mesa0 or the card's driver, or use --renderer {}",
        device.is_cuda() ? "cuda" : "cpu");
}

std::string renderer_name() {
    return text(GL_RENDERER);
}

void check(const char* doing) {
    const GLenum error = glGetError();
    // The reset status is queried even without an error, because some drivers only start to fail calls after that
    // query.
    if (const GLenum reset = glGetGraphicsResetStatus(); reset != GL_NO_ERROR || error == GL_CONTEXT_LOST) {
        throw DeviceLost("the OpenGL context was lost while {}: {}; start Midview again", doing, cause_of_reset(reset));
    }
    if (error == GL_NO_ERROR) return;
    if (error == GL_OUT_OF_MEMORY) throw OutOfMemory("OpenGL ran out of memory while {}; use a smaller picture", doing);
    throw Error("OpenGL error {:#06x} while {}", error, doing);
}

std::vector<Adapter> list_adapters() {
    std::vector<Adapter> adapters;
    for (const EglDevice& device : egl_devices()) {
        const SurfacelessContext context(device);
        if (!context.works()) continue;
        load(eglGetProcAddress);
        adapters.push_back({renderer_name(), text(GL_VERSION), device.cuda_index, device.software});
    }
    return adapters;
}

namespace {

std::atomic<int> object_count = 0;

}  // namespace

int live_objects() {
    return object_count;
}

void count_new_object() {
    ++object_count;
}

void destroy(Kind kind, unsigned name) {
    --object_count;
    switch (kind) {
        case Kind::texture:
            return glDeleteTextures(1, &name);
        case Kind::framebuffer:
            return glDeleteFramebuffers(1, &name);
        case Kind::buffer:
            return glDeleteBuffers(1, &name);
        case Kind::vertex_array:
            return glDeleteVertexArrays(1, &name);
        case Kind::shader:
            return glDeleteShader(name);
        case Kind::program:
            return glDeleteProgram(name);
        case Kind::query:
            return glDeleteQueries(1, &name);
    }
}

}  // namespace midview::gl
