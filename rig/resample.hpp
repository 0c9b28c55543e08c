// The one pass that rectifies, undistorts, aligns and recolours an eye.
#pragma once

#include "core/camera.hpp"
#include "core/stereo.hpp"
#include "rig/settings.hpp"

namespace midview {

/// An output pixel shows the source at `lens.project(ray_of_pixel(pixel))`.
struct EyeMap {
    Homography ray_of_pixel;
    Lens lens;

    bool operator==(const EyeMap&) const = default;
};

/// What to show where the map leaves the source by more than a pixel or two, in place of streaks: the finished left
/// eye, as if all of it lay at one disparity.
struct Backdrop {
    ImageView<const Rgba> left;
    int disparity = 0;
};

struct EyeCorrection {
    EyeMap map;
    ColourMatch colour;
    Resampling resampling = Resampling::bicubic;
    Backdrop backdrop;
};

/// Gives `source` itself if there is nothing to correct, and interpolates only if the map moves pixels.
ImageView<const Rgba> correct_eye(const Device& device, ImageView<const Rgba> source, const EyeCorrection& correction,
                                  Image<Rgba>& room);

}  // namespace midview
