// A tile is the part of a picture's views that ViewNet plans at once. This header says how its pixels map into the
// eyes, and holds the first pixel stages, which warp the maps into it. training/viewpoint.py is their reference.
#pragma once

#include "core/nn/activations.hpp"
#include "render/splat.hpp"
#include "render/synthesizer.hpp"

namespace midview::view_net {

using glsl::in_pixels, glsl::ivec2, glsl::vec2, glsl::vec3, glsl::vec4;
using nn::Half, nn::TensorView;

inline constexpr int kEyes = 2;

/// Rounds a colour from 0 to 255 to a pixel.
MIDVIEW_HD Rgba rounded_pixel(vec3 levels, Grey alpha) {
    const glsl::ivec3 level(levels + 0.5f);
    return {Grey(level.x), Grey(level.y), Grey(level.z), alpha};
}

/// Returns a pixel's red, green and blue from 0 to 255.
MIDVIEW_HD vec3 levels_of(Rgba pixel) {
#ifdef __CUDA_ARCH__
    // A byte in the mantissa of 2^23 converts at the rate of additions, which is eight times that of I2F.
    const auto level = [&](unsigned byte) {
        return __uint_as_float(__byte_perm(std::bit_cast<unsigned>(pixel), 0x4b000000, 0x7440 + byte)) - 0x1p23f;
    };
    return {level(0), level(1), level(2)};
#else
    return glsl::levels(pixel);
#endif
}

/// Returns sum + weight * colour.
MIDVIEW_HD vec3 add_weighted(vec3 sum, float weight, vec3 colour) {
    return {nn::multiply_add(weight, colour.x, sum.x), nn::multiply_add(weight, colour.y, sum.y),
            nn::multiply_add(weight, colour.z, sum.z)};
}

MIDVIEW_HD vec3 interpolate(vec3 from, vec3 to, float share) {
    return add_weighted(from, share, to - from);
}

/// One eye as one pixel of a view sees it. Disparities are in pixels, and colours run from 0 to 255.
struct EyeRay {
    glsl::Colours doubled;
    glsl::Disparities map;
    float position;  ///< The baselines from the eye to the view's camera, along the row.
    vec2 origin;     ///< The eye's pixel at zero disparity.
    vec2 parallax;   ///< How far the sample moves for each pixel of disparity.

    MIDVIEW_HD float distance() const { return nn::sqrt(glsl::dot(parallax, parallax)); }
    MIDVIEW_HD vec2 pixel(float disparity) const {
        return {nn::multiply_add(parallax.x, disparity, origin.x), nn::multiply_add(parallax.y, disparity, origin.y)};
    }

    MIDVIEW_HD vec3 linear(float disparity) const {
        const vec2 at = pixel(disparity), before = glsl::floor(at);
        const auto in_row = [&](int below) {
            const Rgba* pixels = doubled.row(clamp_index(int(before.y) + below, map.height));
            return interpolate(texel(pixels, int(before.x)), texel(pixels, int(before.x) + 1), at.x - before.x);
        };
        const vec3 upper = in_row(0);
        return at.y == before.y ? upper : interpolate(upper, in_row(1), at.y - before.y);
    }

    /// `row_error` is by how many rows the right eye lies too low.
    MIDVIEW_HD vec3 bicubic(float disparity, float row_error) const {
        const vec2 at = pixel(disparity) + vec2(0, row_error * position);
        const vec2 before = glsl::floor(at);
        const vec4 across = cubic_weights(at.x - before.x), down = cubic_weights(at.y - before.y);
        vec3 sum(0);
        MIDVIEW_UNROLL
        for (int v = 0; v < 4; ++v) {
            const Rgba* pixels = doubled.row(clamp_index(int(before.y) + v - 1, map.height));
            vec3 in_row(0);
            MIDVIEW_UNROLL
            for (int u = 0; u < 4; ++u) in_row = add_weighted(in_row, across[u], texel(pixels, int(before.x) + u - 1));
            sum = add_weighted(sum, down[v], in_row);
        }
        return sum;
    }

    /// Returns two input planes: by how many pixels a nearer surface hides this one, and whether it is in the picture.
    MIDVIEW_HD vec2 visibility(float disparity) const {
        const vec2 at = pixel(disparity);
        const ivec2 nearest(glsl::floor(at + 0.5f));
        const bool inside = at == glsl::clamp(at, vec2(0), vec2(map.width - 1, map.height - 1));
        return {nn::squash((in_pixels(map.clamped(nearest.x, nearest.y)) - disparity) * distance()), inside};
    }

private:
    MIDVIEW_HD vec3 texel(const Rgba* pixels, int x) const { return levels_of(pixels[2 * clamp_index(x, map.width)]); }

    /// Keys' kernel with a = -0.75, at the four taps around a point that lies `t` past the second.
    MIDVIEW_HD static vec4 cubic_weights(float t) {
        const float s = 1 - t, outer = -0.75f * t * s;
        const float third = t * t * (3 - 2 * t) + outer * (-s);
        return {outer * s, 1 - outer - third, third, outer * t};
    }
};

/// The same rows of one or more consecutive views. Every tensor of a tile has a picture for each of those views.
struct Tile {
    SynthesisInputs inputs;
    glsl::Views views;
    int first_view;
    int count;
    int top;  ///< The row of the views' windows at which the tile begins.
    Size size;

    MIDVIEW_HD glsl::View view(int n) const { return glsl::view_number(views, first_view + n); }
    MIDVIEW_HD glsl::Disparities map(int eye) const {
        return eye == 0 ? inputs.disparity.left : inputs.disparity.right;
    }

    MIDVIEW_HD EyeRay ray(const glsl::View& view, int eye, int x, int y) const {
        const vec2 shared = shared_parallax(views, view, {x, top + y});
        const float position = view.positions[eye];
        return {eye == 0 ? inputs.doubled.left : inputs.doubled.right, map(eye), position,
                vec2(float(x) + view.shift, float(top + y) + views.crop_top) - views.convergence * shared,
                shared + vec2(position, 0)};
    }
};

/// Forward warping with a z-buffer. One thread splats one pixel of both eyes, whose rows count from `first_row`. An
/// unknown disparity counts as the farthest, so that an eye covers its own view.
struct SplatEyes {
    Tile tile;
    int first_row;
    TensorView<SplatPair> splats;

    MIDVIEW_HD void operator()(int n, int x, int row) const {
        const glsl::View view = tile.view(n);
        MIDVIEW_UNROLL
        for (int eye = 0; eye < kEyes; ++eye) {
            const int disparity = glsl::max<int>(tile.map(eye)(x, first_row + row), kUnknownDisparity + 1);
            for_each_covered_pixel(tile.views, view, eye, {x, first_row + row}, disparity, [&](int to_x, int to_y) {
                if (splats.contains(to_x, to_y - tile.top))
                    splats(n, to_x, to_y - tile.top).add(eye, Splat::of(disparity, 0));
            });
        }
    }
};

/// What the maps alone say of a pixel of a view.
struct alignas(8) Surface {
    Disparity splats[kEyes];  ///< Each eye's splat, or kUnknownDisparity.
    Disparity filled;         ///< The nearer splat, or in a disocclusion the background's disparity.

    MIDVIEW_HD bool is_seen_by(int eye) const { return splats[eye] != kUnknownDisparity; }
    MIDVIEW_HD bool is_disoccluded() const { return !is_seen_by(0) && !is_seen_by(1); }
};

/// Where the background of a disoccluded pixel begins.
struct alignas(8) BackgroundEdge {
    std::int16_t offsets[2];  ///< Along the row and along the column. An offset is 0 if that line has no background.
    float column_share;

    MIDVIEW_HD float distance() const {
        return glsl::max(glsl::mix(std::abs(float(offsets[0])), std::abs(float(offsets[1])), column_share), 1.0f);
    }
};

/// Extends the background's disparity into the disocclusions. `edges` is written only there.
struct FindSurfaces {
    Tile tile;
    TensorView<const SplatPair> splats;
    TensorView<Surface> surfaces;
    TensorView<BackgroundEdge> edges;

    MIDVIEW_HD void operator()(int n, int x, int y) const {
        const SplatPair pair = splats(n, x, y);
        Splat front = pair.front();
        if (front.empty()) {
            const ImageView<const SplatPair> window{splats.pixel(n, 0, 0), splats.width, splats.height, splats.width};
            const CrossingDisocclusions gaps(window, tile.views, tile.view(n), {x, y}, tile.top);
            front = gaps.preferred().background().empty() ? Splat::of(0, 0) : gaps.preferred().background();
            edges(n, x, y) = {{std::int16_t(gaps.row.to_edge()), std::int16_t(gaps.column.to_edge())},
                              gaps.column_share};
        }
        surfaces(n, x, y) = {{Disparity(pair.left.disparity()), Disparity(pair.right.disparity())},
                             Disparity(front.disparity())};
    }
};

/// The least and the greatest of `Surface::filled` around a pixel.
struct alignas(4) Extremes {
    static constexpr int kRadius = 3;

    Disparity least;
    Disparity greatest;

    MIDVIEW_HD Extremes operator|(Extremes other) const {
        return {glsl::min(least, other.least), glsl::max(greatest, other.greatest)};
    }

    /// Completes the 7x7 erosion and dilation that ExtremesInRow has begun.
    MIDVIEW_HD static Extremes in_square(TensorView<const Extremes> in_rows, int n, int x, int y) {
        Extremes all = in_rows(n, x, y);
        MIDVIEW_UNROLL
        for (int dy = 1; dy <= kRadius; ++dy) {
            all = all | in_rows(n, x, glsl::max(y - dy, 0)) | in_rows(n, x, glsl::min(y + dy, in_rows.height - 1));
        }
        return all;
    }
};

struct ExtremesInRow {
    TensorView<const Surface> surfaces;
    TensorView<Extremes> extremes;

    MIDVIEW_HD void operator()(int n, int x, int y) const {
        const Surface* row = surfaces.pixel(n, 0, y);
        Extremes all{INT16_MAX, INT16_MIN};
        MIDVIEW_UNROLL
        for (int dx = -Extremes::kRadius; dx <= Extremes::kRadius; ++dx) {
            const Disparity filled = row[clamp_index(x + dx, surfaces.width)].filled;
            all = all | Extremes{filled, filled};
        }
        extremes(n, x, y) = all;
    }
};

}  // namespace midview::view_net
