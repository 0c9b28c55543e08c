// The mapping between a photo's pixels and its rays. A ray is an undistorted point in normalised coordinates, measured
// from the optical axis in focal lengths, so a homography relates the rays of two photos.
#pragma once

#include <algorithm>
#include <cmath>

#include "core/camera.hpp"
#include "core/geometry.hpp"

namespace midview::stitching {

/// A ray in homogeneous coordinates, which can also point sideways or backwards. The z axis points ahead.
struct Direction {
    float x, y, z;
};

/// Applies a homography. Those used here have a positive determinant, so the sign of z still tells ahead from behind.
MIDVIEW_HD Direction operator*(const Homography& map, Direction d) {
    const auto row = [&](int i) { return map.m[i][0] * d.x + map.m[i][1] * d.y + map.m[i][2] * d.z; };
    return {row(0), row(1), row(2)};
}

/// Returns the same position in a picture whose pixels are `step` times smaller.
MIDVIEW_HD Point enlarged(Point pixel, float step) {
    return {(pixel.x + 0.5f) * step - 0.5f, (pixel.y + 0.5f) * step - 0.5f};
}

inline Size shrunk(Size size, float step) {
    return {int(float(size.width) / step), int(float(size.height) / step)};
}

/// A photo's lens and size.
class Intrinsics {
public:
    Intrinsics() = default;
    Intrinsics(const Lens& lens, Size size) : lens_(lens), size_(size) {
        constexpr float kMinSlope = 0.2f;
        const float corner =
            std::hypot((std::max(lens.centre.x, float(size.width) - lens.centre.x) + 1) / lens.focal.x,
                       (std::max(lens.centre.y, float(size.height) - lens.centre.y) + 1) / lens.focal.y);
        const float step = corner / 32;
        for (float distorted = 0; distorted < corner + step; max_radius_ += step) {
            const float next = lens.distortion({max_radius_ + step, 0}).x;
            if (!(next - distorted > kMinSlope * step)) break;
            distorted = next;
        }
    }

    /// Returns a guess for an unknown camera: the optical axis is central, and the focal length is half the diagonal.
    static Intrinsics centred(Size size, const Distortion& distortion) {
        const auto width = float(size.width), height = float(size.height);
        const float focal = std::hypot(width, height) / 2;
        return {{{focal, focal}, {(width - 1) / 2, (height - 1) / 2}, distortion}, size};
    }

    /// Returns the intrinsics of a downscaled copy whose pixels are `step` times as wide.
    Intrinsics shrunk(float step) const {
        return {{{lens_.focal.x / step, lens_.focal.y / step}, enlarged(lens_.centre, 1 / step), lens_.distortion},
                stitching::shrunk(size_, step)};
    }

    const Lens& lens() const { return lens_; }
    Size size() const { return size_; }

    /// Returns a pixel's ray. The distortion is inverted by fixed-point iteration.
    MIDVIEW_HD Direction unproject(Point pixel) const {
        constexpr int kMaxIterations = 40;
        constexpr float kDamping = 0.8f;  // Full steps overshoot in the corners of a strong pincushion.
        const Point distorted{(pixel.x - lens_.centre.x) / lens_.focal.x, (pixel.y - lens_.centre.y) / lens_.focal.y};
        Point ray = distorted;
        for (int step = 0; step < kMaxIterations; ++step) {
            const Point reached = lens_.distortion(ray);
            const Point error{distorted.x - reached.x, distorted.y - reached.y};
            if (fabsf(error.x) + fabsf(error.y) < 1e-6f) break;
            ray = {ray.x + kDamping * error.x, ray.y + kDamping * error.y};
            const float excess = sqrtf(ray.x * ray.x + ray.y * ray.y) / max_radius_;
            if (excess > 1) ray = {ray.x / excess, ray.y / excess};
        }
        return {ray.x, ray.y, 1};
    }

    /// Returns whether the ray falls on the picture at least `margin` pixels from its border, and if so sets `pixel`.
    MIDVIEW_HD bool project(Direction ray, Point& pixel, float margin = 0) const {
        if (ray.z <= 0 || ray.x * ray.x + ray.y * ray.y > max_radius_ * max_radius_ * ray.z * ray.z) return false;
        const float scale = 1 / ray.z;
        pixel = lens_.project({ray.x * scale, ray.y * scale});
        const float edge = margin - 0.5f;
        return pixel.x >= edge && pixel.y >= edge && pixel.x <= float(size_.width - 1) - edge &&
               pixel.y <= float(size_.height - 1) - edge;
    }

private:
    Lens lens_;
    Size size_;
    float max_radius_ = 0;  ///< Beyond this radius a distortion's polynomial can fold back into the picture.
};

/// Point transfer: maps the pixels of one photo to those of another.
struct Transfer {
    Intrinsics from;
    Homography rays;
    Intrinsics to;

    /// Returns whether the pixel falls on the other photo, as Intrinsics::project() does, and if so sets `found`.
    MIDVIEW_HD bool map(Point pixel, Point& found, float margin = 0) const {
        return to.project(rays * from.unproject(pixel), found, margin);
    }
};

}  // namespace midview::stitching
