// Draws the photographs on the canvas one after another, each joined to what is there already.
#pragma once

#include "tools/stitch/blender.hpp"
#include "tools/stitch/canvas.hpp"
#include "tools/stitch/exposure.hpp"

namespace midview::stitching {

class Compositor {
public:
    explicit Compositor(const Device& device) : device_(device), seams_(device), blender_(device) {}

    /// Queues the work. The panorama is transparent black where no photograph reaches, and lasts until the next call.
    ImageView<const Rgba> draw(const Canvas& canvas, std::span<const Shot> shots, std::span<const Gain> gains);

private:
    Device device_;
    SeamFinder seams_;
    Blender blender_;
    Image<Rgba> layer_;
    Image<Rgba> panorama_;
};

}  // namespace midview::stitching
