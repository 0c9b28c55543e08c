// Compositing: warps the photos onto the canvas one at a time, and blends each into the panorama so far.
#pragma once

#include "tools/stitch/blender.hpp"
#include "tools/stitch/canvas.hpp"
#include "tools/stitch/exposure.hpp"

namespace midview::stitching {

class Compositor {
public:
    explicit Compositor(const Device& device) : device_(device), seams_(device), blender_(device) {}

    /// Queues the drawing and returns the panorama, which is transparent black where no photo reaches.
    SharedImage<Rgba> draw(const Canvas& canvas, std::span<const Photo> photos, std::span<const Gain> gains);

private:
    Device device_;
    SeamFinder seams_;
    Blender blender_;
    Image<Rgba> layer_;
    Image<float> seam_weights_;
    ImagePool<Rgba> panoramas_;
};

}  // namespace midview::stitching
