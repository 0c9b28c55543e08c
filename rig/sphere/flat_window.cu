#include "rig/sphere/flat_window.hpp"

#include "core/for_each_pixel.hpp"
#include "rig/sphere/arctangent.hpp"
#include "vision/imgproc/interpolate.hpp"

namespace midview {
namespace {

constexpr float kRadian = 180 / std::numbers::pi_v<float>;
constexpr int kWidestWindow = 2560;
/// Nearer to the baseline than this, in degrees from straight ahead, the eyes see no depth.
constexpr float kFarthestAside = 75;

/// A wider picture is omnidirectional stereo: each column was taken with the baseline at a right angle to it.
bool is_panorama(const Projection& projection) {
    return projection.kind == Projection::Kind::equirectangular && projection.right - projection.left > 240;
}

/// A direction from a camera: to the right along the baseline, upwards and forwards.
struct Direction {
    float x, y, z;
};

/// Maps a window's pixels to directions.
struct WindowRays {
    WindowRays(Size window, float yaw, float pitch, float field_of_view)
        : centre{float(window.width - 1) / 2, float(window.height - 1) / 2},
          step(std::tan(field_of_view / kRadian / 2) * 2 / float(window.width)) {
        const Direction aim{std::cos(pitch / kRadian) * std::sin(yaw / kRadian), std::sin(pitch / kRadian),
                            std::cos(pitch / kRadian) * std::cos(yaw / kRadian)};
        const float limit = std::sin(kFarthestAside / kRadian);
        sin_aside = std::clamp(aim.x, -limit, limit);
        cos_aside = std::sqrt(1 - sin_aside * sin_aside);
        const float tilt = std::atan2(aim.y, aim.z);
        sin_tilt = std::sin(tilt);
        cos_tilt = std::cos(tilt);
    }

    /// Returns false for a column that lies beyond the baseline's direction.
    MIDVIEW_HD bool find(int column, int row, Direction& ray) const {
        const float u = (float(column) - centre.x) * step, v = (centre.y - float(row)) * step;
        const float ahead = cos_aside - u * sin_aside;
        const float up = v * ahead / cos_aside;  // So up / ahead, which picks the epipolar plane, depends only on v.
        ray = {sin_aside + u * cos_aside, up * cos_tilt + ahead * sin_tilt, ahead * cos_tilt - up * sin_tilt};
        return ahead > 0;
    }

    Point centre;
    float step;                  ///< A pixel's side on the plane at distance 1.
    float sin_aside, cos_aside;  ///< Of the angle from straight ahead, within the central epipolar plane.
    float sin_tilt, cos_tilt;    ///< Of that plane's rotation about the baseline.
};

template <class Kernel>
struct CutWindow {
    ImageView<const Rgba> eye;
    Projection projection;
    ImageCircle circle;
    float panorama_yaw;
    WindowRays rays;
    ImageView<Rgba> window;

    /// These two return a direction's place as shares of the eye's width and height, outside 0 to 1 if it has none.
    MIDVIEW_HD Point in_equirectangular(Direction ray) const {
        const float east = arctangent(ray.x, ray.z) * kRadian + panorama_yaw - projection.left;
        const float latitude = arctangent(ray.y, sqrtf(ray.x * ray.x + ray.z * ray.z)) * kRadian;
        return {(east - 360 * floorf(east / 360)) / (projection.right - projection.left),
                (projection.top - latitude) / (projection.top - projection.bottom)};
    }

    MIDVIEW_HD Point in_fisheye(Direction ray) const {
        const float off_axis = sqrtf(ray.x * ray.x + ray.y * ray.y) + 1e-9f;
        const float radii = arctangent(off_axis, ray.z) * kRadian * 2 / (projection.right - projection.left);
        if (radii > 1) return {-1, -1};
        return {circle.x + circle.radius_x * radii * ray.x / off_axis,
                circle.y - circle.radius_y * radii * ray.y / off_axis};
    }

    MIDVIEW_HD void operator()(int x, int y) const {
        Rgba pixel{0, 0, 0, 255};
        if (Direction ray; rays.find(x, y, ray)) {
            const Point at = projection.kind == Projection::Kind::fisheye ? in_fisheye(ray) : in_equirectangular(ray);
            if (at.x >= 0 && at.x <= 1 && at.y >= 0 && at.y <= 1) {
                const Point source{at.x * float(eye.width) - 0.5f, at.y * float(eye.height) - 0.5f};
                pixel = reexposed(interpolate<Kernel>(eye, source), {1, 1, 1});
            }
        }
        window(x, y) = pixel;
    }
};

}  // namespace

Size window_size(const Projection& projection, Size eye) {
    if (!projection.is_spherical()) return eye;
    const float covered = projection.kind == Projection::Kind::fisheye ? 2 * projection.circles[0].radius_x : 1;
    const float focal = covered * float(eye.width) / (projection.right - projection.left) * kRadian;
    const float width = 2 * focal * std::tan(Look{}.field_of_view / kRadian / 2);
    const int eighths = std::clamp(int(std::lround(width / 8)), 1, kWidestWindow / 8);
    return {8 * eighths, 6 * eighths};
}

void cut_window(const Device& device, ImageView<const Rgba> eye, Side side, const Projection& projection,
                const Look& look, Resampling resampling, ImageView<Rgba> window) {
    const bool panorama = is_panorama(projection);
    const WindowRays rays(window.size(), panorama ? 0 : std::clamp(look.yaw, -89.0f, 89.0f), look.pitch,
                          look.field_of_view);
    const ImageCircle circle = projection.circles.at(std::size_t(side));
    const float yaw = panorama ? look.yaw : 0;
    if (resampling == Resampling::bilinear) {
        for_each_pixel(device, window.size(), CutWindow<Bilinear>{eye, projection, circle, yaw, rays, window});
    } else {
        for_each_pixel(device, window.size(), CutWindow<Bicubic>{eye, projection, circle, yaw, rays, window});
    }
}

}  // namespace midview
