// The render stage: lays out a display's views, has a synthesizer plan them on the device, and has a painter draw them.
#pragma once

#include "render/paint/painter.hpp"
#include "render/splat.hpp"

namespace midview {

/// A Renderer stays on one thread. Its OpenGL work goes to the context that is current there and has been loaded
/// (gl::load), or else to a surfaceless one that is made when first needed. It leaves the default framebuffer bound.
class Renderer {
public:
    /// Frames must lie in this device's memory.
    explicit Renderer(Device device) : device_(std::move(device)) {}

    /// Queues the drawing of the frame's source views as `camera` sees them. A display of several views spreads them
    /// about that camera. Throws an Error unless the camera lies on the line through the eyes.
    std::shared_ptr<const Picture> draw(const Frame& frame, const Camera& camera, Synthesizer& synthesizer,
                                        const RenderSettings& settings);

    /// Releases the last frame's images, which are otherwise kept for drawing that frame again.
    void release_sources() { scaler_.clear(); }
    /// Waits until every queued picture is complete.
    void finish();
    /// Says what painted the last picture, such as "OpenGL on NVIDIA H100, through CUDA interop".
    std::string description() const;

private:
    void paint_on_device(Drawing& drawing, const RenderSettings& settings);

    Device device_;
    Cached<RendererKind, std::shared_ptr<Painter>> painter_;
    Cached<DisplaySettings, Panel> panel_;
    ViewScaler scaler_;
    ImagePool<Rgba> painted_;
    ImagePool<Disparity> depths_;
    Image<SplatPair> depth_splats_;
};

}  // namespace midview
