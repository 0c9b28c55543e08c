// Painters run the last stages of a frame: the warp pass (K4), the fill pass (K5) and the display's composition.
#pragma once

#include <memory>
#include <string>

#include "render/picture.hpp"

namespace midview {

class Painter {
public:
    virtual ~Painter() = default;

    /// Queues the passes. The picture's storage is reused once the caller has released it.
    virtual std::shared_ptr<const Picture> paint(const Drawing& drawing) = 0;
    /// Waits until every queued picture is complete.
    virtual void finish() = 0;
    virtual std::string description() const = 0;
};

/// Makes a painter of fragment shaders, which fills under an early-Z mask. Drawings lie on the device `planner`.
std::unique_ptr<Painter> make_gl_painter(const Device& planner);
/// Makes a painter of pixel stages on the device `painter`, which needs no OpenGL.
std::unique_ptr<Painter> make_stage_painter(const Device& planner, const Device& painter);

/// Paints a drawing's tiled views with pixel stages, into an image of the layout's size. Alpha is the occlusion mask.
void paint_views(const Device& device, const Drawing& drawing, ImageView<Rgba> picture);
/// Gives a drawing whose views are painted its `composed` picture, with a pixel stage.
void compose_views(const Device& device, Drawing& drawing, ImagePool<Rgba>& pool);

}  // namespace midview
