// The render stage: draws new views of a frame with a synthesizer, and arranges them for a display.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "render/comfort.hpp"
#include "render/paint/painter.hpp"
#include "render/splat.hpp"

namespace midview {

/// The cameras of an array, as pairs of neighbours that are matched only when a view needs them.
struct CameraPairs {
    struct Share {
        Frame eyes;
        float weight = 1;
    };

    /// Returns the pairs that a camera's view is blended from, the heaviest first. It is empty for a single pair.
    std::function<std::vector<Share>(const Camera&)> near{};
    Point margin{};    ///< The strips, in pixels, that some camera does not cover once it is aligned.
    float height = 1;  ///< The length of one unit of the viewpoint's Y, in units of position.
};

/// A Renderer stays on one thread. A failed call leaves it usable.
class Renderer {
public:
    explicit Renderer(Device device) : device_(std::move(device)) {}

    /// Queues the drawing of the frame from the viewpoint that the settings give. A display of several views spreads
    /// them about that. `shot` holds the crop from one frame to the next. With an array, `frame` is any one of its
    /// pairs.
    std::shared_ptr<const Picture> draw(const Frame& frame, Synthesizer& synthesizer, const RenderSettings& settings,
                                        ShotCrop& shot, const CameraPairs& array = {});

    /// Releases the last frame's images, which are otherwise kept for drawing that frame again.
    void release_sources() { scaler_.clear(); }
    /// Waits until every queued picture is complete.
    void finish();
    /// Says what painted the last picture, such as "OpenGL on NVIDIA H100, through CUDA interop".
    std::string description() const;

private:
    void plan(Drawing& drawing, const CameraRow& cameras, Synthesizer& synthesizer, const RenderSettings& settings);
    void draw_from_array(Drawing& drawing, const CameraRow& cameras, const CameraPairs& array, Synthesizer& synthesizer,
                         const RenderSettings& settings);
    void paint_on_device(Drawing& drawing, const RenderSettings& settings);

    Device device_;
    Cached<RendererKind, std::shared_ptr<Painter>> painter_;
    Cached<DisplaySettings, Panel> panel_;
    ViewScaler scaler_;
    ViewFitter fitter_;
    ImagePool<Rgba> painted_;
    ImagePool<Rgba> painted_parts_;
    ImagePool<Rgba> composed_;
    ImagePool<Disparity> depths_;
    Image<SplatPair> depth_splats_;
};

}  // namespace midview
