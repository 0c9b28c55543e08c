// Draws a scene for a display: plans the views on the device, then paints them with OpenGL or with pixel stages.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "core/scene.hpp"
#include "render/picture.hpp"
#include "render/settings.hpp"

namespace midview {

/// A part of a view, in the pixels of the scene's pair and with no convergence. It may reach past the pair's edges.
struct ViewBox {
    Rect box;
    float position = 0;  ///< The view's.

    bool operator==(const ViewBox&) const = default;
};

/// Stays on one thread. OpenGL work goes to the context that is current there and has been loaded (gl::load), or
/// else to a surfaceless one that is made when first needed. It leaves the default framebuffer bound.
class Renderer {
public:
    /// Scenes lie in this device's memory.
    explicit Renderer(Device device);
    Renderer(Renderer&& other) noexcept;
    Renderer& operator=(Renderer&& other) noexcept;
    ~Renderer();

    /// Queues the work. What depends on the scene alone is kept while its revision stays the same and is not 0.
    const Picture& draw(const Scene& scene, const RenderSettings& settings);
    /// Waits until the last picture is complete.
    void finish();
    /// What drew the last picture, such as "OpenGL on NVIDIA H100, through CUDA interop".
    std::string description() const;

    /// The disparity, in the source's pixels, of what the last picture shows at that pixel; nothing on a black bar.
    /// The scene must still be there. It waits for the device.
    std::optional<float> disparity_at(int x, int y) const;
    /// What a part of the last picture covers, in the view that lies at its middle; nothing if a black bar lies there.
    std::optional<ViewBox> box_in_scene(Rect part) const;
    /// Sets the display so that this disparity lies in the screen's plane, at the depth strength of the last picture.
    void converge_on(float disparity, DisplaySettings& display) const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace midview
