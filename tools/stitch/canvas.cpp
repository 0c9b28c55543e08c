#include "tools/stitch/canvas.hpp"

#include <algorithm>
#include <glm/glm.hpp>
#include <numbers>

#include "core/error.hpp"
#include "core/geometry.hpp"

namespace midview::stitching {
namespace {

constexpr float kTurn = 2 * std::numbers::pi_v<float>;
/// A cylinder cannot show its poles, so it ends 70 degrees above and below the horizon. This is the tangent of that
/// angle.
constexpr float kMaxCylinderHeight = 2.75f;
/// A plane magnifies a direction of depth z by 1 / z² along the sweep, which is nearly three times at
/// kMinPreferredDepth. Below kMinDepth a plane is refused.
constexpr float kMinPreferredDepth = 0.6f;
constexpr float kMinDepth = 0.05f;

/// A photo's field of view, first in the scene's frame and, after straighten(), in the surface's.
struct Frustum {
    int photo;
    glm::mat3 ray_to_direction;
    std::vector<glm::vec3> outline;  ///< The rays along the photo's border.
    float focal;                     ///< In pixels.

    glm::vec3 axis(int index) const { return glm::normalize(ray_to_direction[index]); }
};

/// A bounding box on the surface, in the surface's units.
struct Extent {
    glm::vec2 low{INFINITY};
    glm::vec2 high{-INFINITY};

    void add(glm::vec2 point) {
        low = glm::min(low, point);
        high = glm::max(high, point);
    }
};

Frustum frustum_of(int photo, const CameraParams& camera) {
    constexpr int kPointsPerSide = 64;
    glm::mat3 direction_to_ray;
    for (int i = 0; i < 9; ++i) direction_to_ray[i % 3][i / 3] = camera.direction_to_ray.m[i / 3][i % 3];
    Frustum frustum{photo, glm::inverse(direction_to_ray), {}, camera.focal * camera.intrinsics.lens().focal.x};
    const glm::vec2 size(camera.intrinsics.size().width, camera.intrinsics.size().height);
    for (int i = 0; i <= kPointsPerSide; ++i) {
        const float t = float(i) / kPointsPerSide;
        for (const glm::vec2 share : {glm::vec2(t, 0), glm::vec2(t, 1), glm::vec2(0, t), glm::vec2(1, t)}) {
            const Direction ray = camera.intrinsics.unproject({share.x * size.x - 0.5f, share.y * size.y - 0.5f});
            frustum.outline.emplace_back(ray.x, ray.y, ray.z);
        }
    }
    return frustum;
}

/// Returns the least depth of any photo's border. It is 1 for a photo that lies in the plane, and 0 or less for one
/// that reaches past the plane's horizon.
float min_depth(std::span<const Frustum> frusta) {
    float least = 1;
    for (const Frustum& frustum : frusta) {
        for (const glm::vec3& ray : frustum.outline) {
            least = std::min(least, (frustum.ray_to_direction * ray).z / glm::length(frustum.ray_to_direction[2]));
        }
    }
    return least;
}

bool sweeps_vertically(std::span<const Frustum> frusta) {
    float votes = 0;
    for (const Frustum& frustum : frusta) votes += std::abs(frustum.axis(2).y) - std::abs(frustum.axis(2).x) * 2;
    return votes > 0;
}

/// Returns the axis that the camera rotated about. People keep a camera level while they pan, so the axis is
/// perpendicular to the photos' level edges (Brown and Lowe). Clearly rolled photos get little weight.
glm::vec3 axis_of_sweep(std::span<const Frustum> frusta, glm::vec3 axis) {
    constexpr int kRounds = 20;
    constexpr float kTypicalRoll = 0.15f;
    constexpr float kLevelPriorWeight = 0.04f;  // This prior settles sweeps that are too short to show an axis.
    for (int round = 0; round < kRounds; ++round) {
        glm::mat3 scatter =
            glm::mat3(1e-4f) + kLevelPriorWeight * glm::outerProduct(frusta[0].axis(2), frusta[0].axis(2));
        for (const Frustum& frustum : frusta) {
            for (const glm::vec3 side : {frustum.axis(0), frustum.axis(1)}) {
                const float roll = glm::dot(side, axis) / kTypicalRoll;
                scatter += glm::outerProduct(side, side) / std::pow(1 + roll * roll, 3.0f);
            }
        }
        axis = glm::normalize(glm::inverse(scatter) * axis);
    }
    return axis;
}

/// Rotates the frusta into the cylinder's frame (wave correction). A transposed frame is a mirror image.
void straighten(std::span<Frustum> frusta, bool transposed) {
    const glm::vec3 axis = axis_of_sweep(frusta, transposed ? glm::vec3(1, 0, 0) : glm::vec3(0, 1, 0));
    const glm::vec3 sideways = glm::normalize(glm::cross(axis, {0, 0, 1}));
    const glm::mat3 frame =
        glm::transpose(glm::mat3(transposed ? -sideways : sideways, axis, glm::cross(sideways, axis)));
    for (Frustum& frustum : frusta) frustum.ray_to_direction = frame * frustum.ray_to_direction;
}

Extent extent_of(const Frustum& frustum, bool cylinder) {
    const float middle = std::atan2(frustum.axis(2).x, frustum.axis(2).z);
    Extent extent;
    for (const glm::vec3& ray : frustum.outline) {
        const glm::vec3 d = frustum.ray_to_direction * ray;
        extent.add(cylinder ? glm::vec2(middle + std::remainder(std::atan2(d.x, d.z) - middle, kTurn),
                                        std::clamp(d.y / std::hypot(d.x, d.z), -kMaxCylinderHeight, kMaxCylinderHeight))
                            : glm::vec2(d) / d.z);
    }
    return extent;
}

/// Returns the angle at which to cut the cylinder open. That is in a gap if there is one, and otherwise through the
/// middle of the photo farthest from the front, so that the two ends fit together.
float cut_angle(std::span<const Extent> extents) {
    const auto middle = [](const Extent& extent) { return (extent.low.x + extent.high.x) / 2; };
    for (const Extent& extent : extents) {
        const float before = extent.low.x - 1e-4f;
        const auto covers = [&](const Extent& other) {
            return std::abs(std::remainder(before - middle(other), kTurn)) <= other.high.x - middle(other);
        };
        if (std::ranges::none_of(extents, covers)) return before;
    }
    return middle(std::ranges::max(extents, {}, [&](const Extent& extent) { return std::abs(middle(extent)); }));
}

/// Returns the pixels whose centres lie in the extent.
Rect pixels_of(const Extent& extent, const Surface& surface) {
    constexpr float kFar = 1e8f;  // This is above every size limit and well within an int.
    const auto pixel = [&](glm::vec2 at) {
        if (surface.transposed) std::swap(at.x, at.y);
        const glm::vec2 exact = at * surface.pixels_per_unit + glm::vec2(surface.origin.x, surface.origin.y);
        return glm::ivec2(glm::ceil(glm::clamp(exact, -kFar, kFar)));
    };
    const glm::ivec2 low = pixel(extent.low), high = pixel(extent.high);
    return {low.x, low.y, high.x - low.x, high.y - low.y};
}

std::vector<Tile> place_tiles(std::span<const Frustum> frusta, const Surface& surface) {
    std::vector<Extent> extents;
    for (const Frustum& frustum : frusta) extents.push_back(extent_of(frustum, surface.cylinder));
    const float start = surface.cylinder ? cut_angle(extents) : 0;

    std::vector<Tile> tiles;
    for (std::size_t index = 0; index < frusta.size(); ++index) {
        Tile tile{frusta[index].photo, {}, {}, frusta[index].focal / surface.pixels_per_unit};
        const glm::mat3 direction_to_ray = glm::inverse(frusta[index].ray_to_direction);
        for (int i = 0; i < 9; ++i) tile.direction_to_ray.m[i / 3][i % 3] = direction_to_ray[i % 3][i / 3];
        const int turns = surface.cylinder ? 2 : 0;
        for (int turn = -turns; turn <= turns; ++turn) {
            Extent part = extents[index];
            if (surface.cylinder) {
                part.low.x = std::max(part.low.x + float(turn) * kTurn, start);
                part.high.x = std::min(part.high.x + float(turn) * kTurn, start + kTurn);
            }
            tile.bounds = pixels_of(part, surface);
            if (!tile.bounds.size().empty()) tiles.push_back(tile);
        }
    }
    return tiles;
}

void require_within_limits(Size size, float scale) {
    if (size.empty()) throw Error("the panorama would have no pixels; raise --scale");
    const double fits = std::min(double(kMaxPanoramaSide) / std::max(size.width, size.height),
                                 std::sqrt(double(kMaxPanoramaPixels) / double(size.area())));
    if (fits >= 1) return;
    throw Error("the panorama would be {}x{}, and the limit is {} a side and {} megapixels; use --scale {:.2f}",
                size.width, size.height, kMaxPanoramaSide, kMaxPanoramaPixels / 1'000'000,
                std::floor(100 * fits * scale) / 100);
}

}  // namespace

Canvas plan_canvas(const Bundle& bundle, std::span<const int> photos, const StitchSettings& settings) {
    std::vector<Frustum> frusta;
    for (const int photo : photos) frusta.push_back(frustum_of(photo, bundle.cameras[photo]));
    const float depth = min_depth(frusta);
    if (settings.projection == PanoramaProjection::planar && depth < kMinDepth) {
        throw Error("the photographs sweep too far round to lie on a plane; use --projection cylindrical");
    }
    Surface surface{.pixels_per_unit = frusta.front().focal * settings.scale};
    surface.cylinder = settings.projection == PanoramaProjection::automatic
                           ? depth < (bundle.pure_rotation ? kMinPreferredDepth : kMinDepth)
                           : settings.projection == PanoramaProjection::cylindrical;
    if (surface.cylinder) {
        // The circumference is a whole number of pixels, so that the ends of a full circle fit together.
        surface.pixels_per_unit = std::ceil(surface.pixels_per_unit * kTurn) / kTurn;
        surface.transposed = sweeps_vertically(frusta);
        straighten(frusta, surface.transposed);
    } else {
        // This origin aligns the first photo's pixels with the panorama's, so that resampling does not blur them.
        surface.origin = enlarged(bundle.cameras[photos.front()].intrinsics.lens().centre, settings.scale);
    }

    std::vector<Tile> tiles = place_tiles(frusta, surface);
    Rect all;
    for (const Tile& tile : tiles) all = hull(all, tile.bounds);
    require_within_limits(all.size(), settings.scale);
    for (Tile& tile : tiles) tile.bounds = moved(tile.bounds, -all.x, -all.y);
    surface.origin = {surface.origin.x - float(all.x), surface.origin.y - float(all.y)};
    return {surface, all.size(), std::move(tiles)};
}

}  // namespace midview::stitching
