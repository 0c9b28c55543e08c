#include "tools/stitch/canvas.hpp"

#include <algorithm>
#include <glm/glm.hpp>
#include <numbers>

#include "core/error.hpp"
#include "core/geometry.hpp"

namespace midview::stitching {
namespace {

constexpr float kTurn = 2 * std::numbers::pi_v<float>;
/// A cylinder has no room for its poles, so it ends 70 degrees above and below its middle.
constexpr float kHighest = 2.75f;
/// A plane draws what lies at depth z larger by 1 / z² along the sweep: at the first of these, nearly three times.
constexpr float kLeastPleasantDepth = 0.6f;
constexpr float kLeastDepth = 0.05f;

/// A photograph in the scene's frame, or later in the surface's.
struct Frustum {
    int photograph;
    glm::mat3 direction_of_ray;
    std::vector<glm::vec3> outline;  ///< As rays.
    float focal;                     ///< In pixels.

    glm::vec3 axis(int index) const { return glm::normalize(direction_of_ray[index]); }
};

/// On the surface, in its units.
struct Extent {
    glm::vec2 low{INFINITY};
    glm::vec2 high{-INFINITY};

    void add(glm::vec2 point) {
        low = glm::min(low, point);
        high = glm::max(high, point);
    }
};

Frustum frustum_of(int photograph, const Camera& camera) {
    constexpr int kPointsPerSide = 64;
    glm::mat3 ray_of_direction;
    for (int i = 0; i < 9; ++i) ray_of_direction[i % 3][i / 3] = camera.ray_of_direction.m[i / 3][i % 3];
    Frustum frustum{photograph, glm::inverse(ray_of_direction), {}, camera.focal * camera.optics.lens().focal.x};
    const glm::vec2 size(camera.optics.size().width, camera.optics.size().height);
    for (int i = 0; i <= kPointsPerSide; ++i) {
        const float t = float(i) / kPointsPerSide;
        for (const glm::vec2 share : {glm::vec2(t, 0), glm::vec2(t, 1), glm::vec2(0, t), glm::vec2(1, t)}) {
            const Direction ray = camera.optics.ray_of({share.x * size.x - 0.5f, share.y * size.y - 0.5f});
            frustum.outline.emplace_back(ray.x, ray.y, ray.z);
        }
    }
    return frustum;
}

/// How near any photograph's edge comes to the plane's horizon: 1 for one that lies in the plane, 0 or less past it.
float least_depth(std::span<const Frustum> frusta) {
    float least = 1;
    for (const Frustum& frustum : frusta) {
        for (const glm::vec3& ray : frustum.outline) {
            least = std::min(least, (frustum.direction_of_ray * ray).z / glm::length(frustum.direction_of_ray[2]));
        }
    }
    return least;
}

bool sweeps_vertically(std::span<const Frustum> frusta) {
    float lead = 0;
    for (const Frustum& frustum : frusta) lead += std::abs(frustum.axis(2).y) - std::abs(frustum.axis(2).x) * 2;
    return lead > 0;
}

/// People keep a camera level while they turn, so the axis is what stands square to the photographs' level sides
/// (Brown and Lowe). Those that are plainly rolled have no say.
glm::vec3 axis_of_sweep(std::span<const Frustum> frusta, glm::vec3 axis) {
    constexpr int kRounds = 20;
    constexpr float kUsualRoll = 0.15f;
    constexpr float kWeightOfLookingLevel = 0.04f;  // Decides where the sweep is too short to tell.
    for (int round = 0; round < kRounds; ++round) {
        glm::mat3 scatter =
            glm::mat3(1e-4f) + kWeightOfLookingLevel * glm::outerProduct(frusta[0].axis(2), frusta[0].axis(2));
        for (const Frustum& frustum : frusta) {
            for (const glm::vec3 side : {frustum.axis(0), frustum.axis(1)}) {
                const float roll = glm::dot(side, axis) / kUsualRoll;
                scatter += glm::outerProduct(side, side) / std::pow(1 + roll * roll, 3.0f);
            }
        }
        axis = glm::normalize(glm::inverse(scatter) * axis);
    }
    return axis;
}

/// Into the cylinder's frame, which is a mirror image if it is transposed.
void level(std::span<Frustum> frusta, bool transposed) {
    const glm::vec3 axis = axis_of_sweep(frusta, transposed ? glm::vec3(1, 0, 0) : glm::vec3(0, 1, 0));
    const glm::vec3 onward = glm::normalize(glm::cross(axis, {0, 0, 1}));
    const glm::mat3 frame = glm::transpose(glm::mat3(transposed ? -onward : onward, axis, glm::cross(onward, axis)));
    for (Frustum& frustum : frusta) frustum.direction_of_ray = frame * frustum.direction_of_ray;
}

Extent extent_of(const Frustum& frustum, bool cylinder) {
    const float middle = std::atan2(frustum.axis(2).x, frustum.axis(2).z);
    Extent extent;
    for (const glm::vec3& ray : frustum.outline) {
        const glm::vec3 d = frustum.direction_of_ray * ray;
        extent.add(cylinder ? glm::vec2(middle + std::remainder(std::atan2(d.x, d.z) - middle, kTurn),
                                        std::clamp(d.y / std::hypot(d.x, d.z), -kHighest, kHighest))
                            : glm::vec2(d) / d.z);
    }
    return extent;
}

/// The angle at which to open the cylinder: in a gap, or else through the middle of the photograph that lies farthest
/// round, so that the two ends fit together.
float opening(std::span<const Extent> extents) {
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

/// The pixels whose centres lie in the extent.
Rect pixels_of(const Extent& extent, const Surface& surface) {
    constexpr float kFar = 1e8f;  // Past every limit, and well within an int.
    const auto pixel = [&](glm::vec2 at) {
        if (surface.transposed) std::swap(at.x, at.y);
        const glm::vec2 exact = at * surface.pixels_per_unit + glm::vec2(surface.origin.x, surface.origin.y);
        return glm::ivec2(glm::ceil(glm::clamp(exact, -kFar, kFar)));
    };
    const glm::ivec2 low = pixel(extent.low), high = pixel(extent.high);
    return {low.x, low.y, high.x - low.x, high.y - low.y};
}

std::vector<Tile> lay_tiles(std::span<const Frustum> frusta, const Surface& surface) {
    std::vector<Extent> extents;
    for (const Frustum& frustum : frusta) extents.push_back(extent_of(frustum, surface.cylinder));
    const float start = surface.cylinder ? opening(extents) : 0;

    std::vector<Tile> tiles;
    for (std::size_t index = 0; index < frusta.size(); ++index) {
        Tile tile{frusta[index].photograph, {}, {}, frusta[index].focal / surface.pixels_per_unit};
        const glm::mat3 ray_of_direction = glm::inverse(frusta[index].direction_of_ray);
        for (int i = 0; i < 9; ++i) tile.ray_of_direction.m[i / 3][i % 3] = ray_of_direction[i % 3][i / 3];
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

Canvas plan_canvas(const Bundle& bundle, std::span<const int> photographs, const StitchSettings& settings) {
    std::vector<Frustum> frusta;
    for (const int photograph : photographs) frusta.push_back(frustum_of(photograph, bundle.cameras[photograph]));
    const float depth = least_depth(frusta);
    if (settings.projection == Projection::planar && depth < kLeastDepth) {
        throw Error("the photographs sweep too far round to lie on a plane; use --projection cylindrical");
    }
    Surface surface{.pixels_per_unit = frusta.front().focal * settings.scale};
    surface.cylinder = settings.projection == Projection::automatic
                           ? depth < (bundle.turned ? kLeastPleasantDepth : kLeastDepth)
                           : settings.projection == Projection::cylindrical;
    if (surface.cylinder) {
        // A whole number of pixels goes round, so that the ends of a full circle fit together.
        surface.pixels_per_unit = std::ceil(surface.pixels_per_unit * kTurn) / kTurn;
        surface.transposed = sweeps_vertically(frusta);
        level(frusta, surface.transposed);
    } else {
        // The first photograph's pixels then fall on the panorama's, and lose nothing.
        surface.origin = enlarged(bundle.cameras[photographs.front()].optics.lens().centre, settings.scale);
    }

    std::vector<Tile> tiles = lay_tiles(frusta, surface);
    Rect all;
    for (const Tile& tile : tiles) all = hull(all, tile.bounds);
    require_within_limits(all.size(), settings.scale);
    for (Tile& tile : tiles) tile.bounds = moved(tile.bounds, -all.x, -all.y);
    surface.origin = {surface.origin.x - float(all.x), surface.origin.y - float(all.y)};
    return {surface, all.size(), std::move(tiles)};
}

}  // namespace midview::stitching
