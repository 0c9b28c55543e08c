// The camera model: a pinhole with radial and tangential distortion, its place, and the homographies that go with it.
// Pixel centres have whole coordinates.
#pragma once

#include "core/portable.hpp"

namespace midview {

struct Point {
    float x = 0;
    float y = 0;

    bool operator==(const Point&) const = default;
};

/// A projective map of the plane, row by row.
struct Homography {
    float m[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};

    MIDVIEW_HD Point operator()(Point p) const {
        const float scale = 1 / (m[2][0] * p.x + m[2][1] * p.y + m[2][2]);
        return {(m[0][0] * p.x + m[0][1] * p.y + m[0][2]) * scale, (m[1][0] * p.x + m[1][1] * p.y + m[1][2]) * scale};
    }

    static Homography shift(float x, float y) { return {{{1, 0, x}, {0, 1, y}, {0, 0, 1}}}; }

    /// Returns the map that applies `first`, then this one.
    Homography operator*(const Homography& first) const {
        Homography both;
        for (int i = 0; i < 3; ++i) {
            for (int j = 0; j < 3; ++j) {
                both.m[i][j] = m[i][0] * first.m[0][j] + m[i][1] * first.m[1][j] + m[i][2] * first.m[2][j];
            }
        }
        return both;
    }

    /// Returns the adjugate matrix, which as a projective map is the inverse.
    Homography inverse() const {
        Homography back;
        for (int i = 0; i < 3; ++i) {
            for (int j = 0; j < 3; ++j) {
                const float* a = m[(j + 1) % 3];
                const float* b = m[(j + 2) % 3];
                back.m[i][j] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
            }
        }
        return back;
    }

    bool operator==(const Homography&) const = default;
};

/// Brown's model with a rational radial term. The coefficients have OpenCV's names and order.
struct Distortion {
    float k1 = 0, k2 = 0, p1 = 0, p2 = 0, k3 = 0, k4 = 0, k5 = 0, k6 = 0;

    /// Distorts a ray, given in normalised coordinates: x / z and y / z.
    MIDVIEW_HD Point operator()(Point ray) const {
        const float r2 = ray.x * ray.x + ray.y * ray.y;
        const float radial = (1 + r2 * (k1 + r2 * (k2 + r2 * k3))) / (1 + r2 * (k4 + r2 * (k5 + r2 * k6)));
        const float cross = 2 * ray.x * ray.y;
        return {ray.x * radial + p1 * cross + p2 * (r2 + 2 * ray.x * ray.x),
                ray.y * radial + p2 * cross + p1 * (r2 + 2 * ray.y * ray.y)};
    }

    bool operator==(const Distortion&) const = default;
};

/// A camera's intrinsics. The default values leave every ray where it is.
struct Lens {
    Point focal{1, 1};  ///< In pixels.
    Point centre;
    Distortion distortion;

    /// Returns the pixel that a ray falls on.
    MIDVIEW_HD Point project(Point ray) const {
        const Point bent = distortion(ray);
        return {focal.x * bent.x + centre.x, focal.y * bent.y + centre.y};
    }

    bool operator==(const Lens&) const = default;
};

/// A rectified camera that looks straight ahead. Its place is in baselines from the left eye: to the right, downwards
/// and forwards. The right eye is at x = 1.
struct Camera {
    float x = 0;
    float y = 0;
    float z = 0;

    bool operator==(const Camera&) const = default;
};

/// What moving a camera forwards needs to know of the rectified left eye, in pixels.
struct Optics {
    float focal = 0;     ///< The focal length, or 0 if it is unknown.
    Point centre{};      ///< The principal point, counted from the middle of the picture.
    float infinity = 0;  ///< The disparity of a point that is infinitely far away.
    bool knows_infinity = false;
};

}  // namespace midview
