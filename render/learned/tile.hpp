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
    float origin;    ///< The eye's column at zero disparity.
    float parallax;  ///< The columns by which the sample moves for each pixel of disparity.
    int row;

    MIDVIEW_HD float distance() const { return std::abs(parallax); }
    MIDVIEW_HD float column(float disparity) const { return nn::multiply_add(parallax, disparity, origin); }

    MIDVIEW_HD vec3 linear(float disparity) const {
        const float x = column(disparity), before = std::floor(x);
        const Rgba* pixels = doubled.row(row);
        return interpolate(texel(pixels, int(before)), texel(pixels, int(before) + 1), x - before);
    }

    MIDVIEW_HD vec3 bicubic(float disparity, float rows_down) const {
        const vec2 at(column(disparity), glsl::clamp(float(row) + rows_down, -2.0f, float(map.height + 1)));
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
        const float x = column(disparity);
        const float there = in_pixels(map(clamp_index(int(std::floor(x + 0.5f)), map.width), row));
        return {nn::squash((there - disparity) * distance()), x >= 0 && x <= float(map.width - 1)};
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

    MIDVIEW_HD EyeRay ray(const glsl::View& view, int eye, int x, int y) const {
        return {eye == 0 ? inputs.doubled.left : inputs.doubled.right,
                eye == 0 ? inputs.disparity.left : inputs.disparity.right, float(x) + view.shift,
                view.position - float(eye), top + y};
    }
};

/// Forward warping with a z-buffer. One thread splats one pixel of both eyes, each onto the one or two pixels that lie
/// within three quarters of a pixel, which closes the cracks of a stretched surface. An unknown disparity counts as
/// the farthest, so that an eye covers its own view.
struct SplatEyes {
    Tile tile;
    TensorView<SplatPair> splats;

    MIDVIEW_HD void operator()(int n, int x, int y) const {
        const glsl::View view = tile.view(n);
        MIDVIEW_UNROLL
        for (int eye = 0; eye < kEyes; ++eye) {
            const EyeRay ray = tile.ray(view, eye, x, y);
            const int disparity = glsl::max<int>(ray.map(x, ray.row), kUnknownDisparity + 1);
            const float arrival = float(x) - view.shift - ray.parallax * in_pixels(disparity);
            const int last = glsl::min(int(std::floor(arrival + 0.75f)), splats.width - 1);
            for (int column = glsl::max(int(std::floor(arrival + 0.25f)), 0); column <= last; ++column) {
                SplatPair& pair = splats(n, column, y);
                atomic_max((eye == 0 ? pair.left : pair.right).bits, Splat::of(disparity, 0).bits);
            }
        }
    }
};

/// What the maps alone say of a pixel of a view.
struct alignas(8) Surface {
    Disparity splats[kEyes];  ///< Each eye's splat, or kUnknownDisparity.
    Disparity filled;         ///< The nearer splat, or in a disocclusion the background's disparity.
    std::int16_t to_edge;     ///< In a disocclusion, the columns to the background's edge; otherwise 0.

    MIDVIEW_HD bool is_seen_by(int eye) const { return splats[eye] != kUnknownDisparity; }
    MIDVIEW_HD bool is_disoccluded() const { return !is_seen_by(0) && !is_seen_by(1); }
    MIDVIEW_HD float edge_distance() const { return float(glsl::max(glsl::abs(int(to_edge)), 1)); }
};

/// Extends the background's disparity into the disocclusions.
struct FindSurfaces {
    TensorView<const SplatPair> splats;
    TensorView<Surface> surfaces;

    MIDVIEW_HD void operator()(int n, int x, int y) const {
        const SplatPair pair = splats(n, x, y);
        Surface surface{{Disparity(pair.left.disparity()), Disparity(pair.right.disparity())},
                        Disparity(pair.front().disparity()),
                        0};
        if (pair.front().empty()) {
            const Disocclusion gap(splats.pixel(n, 0, y), splats.width, x);
            const bool found = !gap.background().empty();
            surface.filled = Disparity(found ? gap.background().disparity() : 0);
            surface.to_edge = std::int16_t(found ? gap.edge() - x : 0);
        }
        surfaces(n, x, y) = surface;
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
