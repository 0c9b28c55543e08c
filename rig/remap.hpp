// The one pass that rectifies, undistorts, aligns and recolours an eye.
#pragma once

#include "core/camera.hpp"
#include "core/pool.hpp"
#include "core/stereo.hpp"
#include "rig/settings.hpp"

namespace midview {

/// An output pixel shows the source at `lens.project(ray_of_pixel(pixel))`.
struct EyeMap {
    Homography ray_of_pixel;
    Lens lens;

    bool operator==(const EyeMap&) const = default;
};

/// Fills the pixels that map to more than two pixels outside the source, where replicating the border would leave
/// streaks. They are copied from the corrected left eye, as if the whole scene lay at one disparity.
struct BorderFill {
    ImageView<const Rgba> left;
    int disparity = 0;
};

struct EyeCorrection {
    EyeMap map{};
    ColourMatch colour{};
    Resampling resampling = Resampling::bicubic;
    BorderFill border_fill{};
};

/// Returns the corrected eye. That is `source` itself if there is nothing to correct, and it is interpolated only if
/// the map moves pixels.
SharedImage<Rgba> remap_eye(const Device& device, const SharedImage<Rgba>& source, const EyeCorrection& correction,
                            ImagePool<Rgba>& pool);

}  // namespace midview
