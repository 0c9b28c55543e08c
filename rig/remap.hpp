// The one pass that rectifies, undistorts, aligns and recolours an eye.
#pragma once

#include <optional>

#include "core/camera.hpp"
#include "core/pool.hpp"
#include "core/stereo.hpp"
#include "rig/settings.hpp"
#include "rig/sphere/arctangent.hpp"

namespace midview {

/// Kannala and Brandt's fisheye model, which OpenCV, ROS and Kalibr call equidistant. A ray at the angle θ to the axis
/// lands at the radius θ (1 + k1 θ² + k2 θ⁴ + k3 θ⁶ + k4 θ⁸).
struct FisheyeDistortion {
    float k1 = 0, k2 = 0, k3 = 0, k4 = 0;

    MIDVIEW_HD Point operator()(Point ray) const {
        const float radius = sqrtf(ray.x * ray.x + ray.y * ray.y) + 1e-9f;
        const float angle = arctangent(radius, 1);
        const float a2 = angle * angle;
        const float scale = angle * (1 + a2 * (k1 + a2 * (k2 + a2 * (k3 + a2 * k4)))) / radius;
        return {ray.x * scale, ray.y * scale};
    }

    bool operator==(const FisheyeDistortion&) const = default;
};

/// An output pixel shows the source at `lens.project(ray_of_pixel(pixel))`. A fisheye bends the ray before the lens.
struct EyeMap {
    Homography ray_of_pixel;
    Lens lens;
    std::optional<FisheyeDistortion> fisheye{};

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

/// Returns the flipped eye, which is `eye` itself if neither axis is flipped.
SharedImage<Rgba> flip_eye(const Device& device, const SharedImage<Rgba>& eye, Flip flip, ImagePool<Rgba>& pool);

}  // namespace midview
