// Between a photograph's pixels and the rays that they saw. A ray is a point of the picture as it would be without
// distortion, measured from the lens's axis in its focal lengths, so homographies relate the rays of two photographs.
#pragma once

#include <cmath>

#include "core/camera.hpp"
#include "core/geometry.hpp"

namespace midview::stitching {

/// A ray in homogeneous form, which can also point sideways or back. z is ahead.
struct Direction {
    float x, y, z;
};

/// Homographies here have a positive determinant, so they keep ahead and behind apart.
MIDVIEW_HD Direction operator*(const Homography& map, Direction d) {
    const auto row = [&](int i) { return map.m[i][0] * d.x + map.m[i][1] * d.y + map.m[i][2] * d.z; };
    return {row(0), row(1), row(2)};
}

class Optics {
public:
    Optics() = default;
    Optics(const Lens& lens, Size size);
    /// For an unknown camera: the axis is in the middle, and half the diagonal stands in for the focal length.
    static Optics centred(Size size, const Distortion& distortion);

    /// Of a copy whose pixels are `step` times as wide.
    Optics shrunk(float step) const;

    const Lens& lens() const { return lens_; }
    Size size() const { return size_; }

    MIDVIEW_HD Direction ray_of(Point pixel) const {
        constexpr int kMostSteps = 40;
        constexpr float kDamping = 0.8f;  // Full steps overshoot in the corners of a strong pincushion.
        const Point bent{(pixel.x - lens_.centre.x) / lens_.focal.x, (pixel.y - lens_.centre.y) / lens_.focal.y};
        Point ray = bent;
        for (int step = 0; step < kMostSteps; ++step) {
            const Point reached = lens_.distortion(ray);
            const Point error{bent.x - reached.x, bent.y - reached.y};
            if (fabsf(error.x) + fabsf(error.y) < 1e-6f) break;
            ray = {ray.x + kDamping * error.x, ray.y + kDamping * error.y};
            const float excess = sqrtf(ray.x * ray.x + ray.y * ray.y) / reach_;
            if (excess > 1) ray = {ray.x / excess, ray.y / excess};
        }
        return {ray.x, ray.y, 1};
    }

    /// Whether the ray falls on the picture, at least `margin` pixels from its edge. If so, `pixel` says where.
    MIDVIEW_HD bool sees(Direction ray, Point& pixel, float margin = 0) const {
        if (ray.z <= 0 || ray.x * ray.x + ray.y * ray.y > reach_ * reach_ * ray.z * ray.z) return false;
        const float scale = 1 / ray.z;
        pixel = lens_.project({ray.x * scale, ray.y * scale});
        const float edge = margin - 0.5f;
        return pixel.x >= edge && pixel.y >= edge && pixel.x <= float(size_.width - 1) - edge &&
               pixel.y <= float(size_.height - 1) - edge;
    }

private:
    Lens lens_;
    Size size_;
    float reach_ = 0;  ///< The longest ray. Farther out a distortion's polynomial can turn back into the picture.
};

/// Finds a point of one photograph in another.
struct Transfer {
    Optics from;
    Homography rays;
    Optics to;

    MIDVIEW_HD bool finds(Point pixel, Point& found, float margin = 0) const {
        return to.sees(rays * from.ray_of(pixel), found, margin);
    }
};

/// A position in a picture whose pixels are `step` times smaller.
MIDVIEW_HD Point enlarged(Point pixel, float step) {
    return {(pixel.x + 0.5f) * step - 0.5f, (pixel.y + 0.5f) * step - 0.5f};
}

inline Size shrunk(Size size, float step) {
    return {int(float(size.width) / step), int(float(size.height) / step)};
}

}  // namespace midview::stitching
