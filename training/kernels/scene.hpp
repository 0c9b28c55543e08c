// What a generated scene consists of. Lengths are in baselines; x points right, y down and z forward from the left eye.
#pragma once

#include "numerics.hpp"

namespace midview::training {

enum class Shape { ellipsoid, box, cylinder, rounded_box, plane };
enum class Pattern { none, stripes, checks, grid, tiles, print, road_markings };
/// How a surface is cut away, to make thin structures out of one solid. `leaves` fill its whole volume.
enum class Cutout { none, foliage, lattice, strands, leaves };

struct Material {
    Vec3 colour;
    Vec3 pattern_colour;
    Pattern pattern = Pattern::none;
    float pattern_size = 1;
    float grain = 1;        ///< The size of the texture's coarsest octave.
    float noise = 0;        ///< The contrast of the fractal noise.
    float dead_leaves = 0;  ///< The opacity of the random patches.
    float saturation = 0;
    float bumps = 0;        ///< These tilt the normal only.
    float relief = 0;       ///< How deep lumps and folds are carved into the surface. It excludes a cutout.
    float relief_size = 1;  ///< How wide they are.
    float gloss = 0;        ///< The strength of the highlight.
    float shininess = 1;
    float reflectance = 0;  ///< At normal incidence.
    float transparency = 0;
    Cutout cutout = Cutout::none;
    float cutout_size = 1;
    float cutout_share = 0;
    std::uint32_t seed = 0;
};

struct Solid {
    Shape shape = Shape::box;
    Vec3 centre;
    Vec3 axes[3];     ///< The second is a cylinder's axis and a plane's normal.
    Vec3 half_size;   ///< Along the axes.
    float drift = 0;  ///< The vertical motion between the two eyes' exposures.
    Material material;
};

/// One bit for each solid of a scene.
using SolidSet = std::uint64_t;
inline constexpr int kMaxSolids = 64;

struct Scene {
    Solid solids[kMaxSolids];
    float radii[kMaxSolids];  ///< Of the solids' bounding spheres.
    int count;
    float focal;       ///< In pixels. A point at depth z has the disparity focal / z.
    float near_plane;  ///< Whatever is nearer than this depth is clipped, which bounds the disparity.
    Vec3 towards_light;
    Vec3 light_colour;
    float ambient;
    float shadow;       ///< The share of direct light that remains in a shadow.
    float unevenness;   ///< How much the ambient light varies from place to place.
    float uneven_size;  ///< Over what distance the ambient light varies.
    Vec3 horizon_colour;
    Vec3 zenith_colour;
    float clouds;
};

/// What the caller decides about a scene. All else follows from its seed.
struct SceneRequest {
    float focal;
    float nearest;  ///< The largest disparity.
};

/// A pinhole camera that looks along z.
struct Camera {
    Vec3 origin;
    float centre_x;  ///< The principal point, in pixels.
    float centre_y;
    float focal;
};

}  // namespace midview::training
