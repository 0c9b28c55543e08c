// Inpainting: carries the colour and the texture of the background into the disocclusions beside it. All that is
// painted depends on a pixel's distance from the background's edge, so it moves with the background as the viewpoint
// does. training/inpainting.py is the reference.
#pragma once

#include "render/learned/tile.hpp"

namespace midview::view_net {

inline constexpr int kFineCell = 4;
inline constexpr int kCoarseCell = 16;
/// The pixels that are skipped at the background's edge, because their colour is mixed with the foreground's.
inline constexpr int kEdgeMargin = 1;
inline constexpr int kMirrorReach = 32;  ///< How far inside the background texture is copied from.

/// The sum of some pixels' colours in a square cell, and their count.
struct alignas(8) ColourSum {
    std::uint16_t r, g, b, count;

    MIDVIEW_HD static ColourSum of(Rgba pixel) { return {pixel.r, pixel.g, pixel.b, 1}; }
    /// No field of a coarse cell overflows, so one 64-bit addition adds all four.
    MIDVIEW_HD void operator+=(ColourSum other) {
        *this = std::bit_cast<ColourSum>(std::bit_cast<std::uint64_t>(*this) + std::bit_cast<std::uint64_t>(other));
    }
};

/// Normalised convolution: returns the mean colour of the summed pixels near (x, y). The filter is a box of 3x3 cells
/// followed by bilinear enlargement.
template <int kCell>
MIDVIEW_HD vec3 local_mean(TensorView<const ColourSum> cells, int n, int x, int y) {
    const vec2 at =
        glsl::clamp((vec2(x, y) + 0.5f) / float(kCell) - 0.5f, vec2(0), vec2(cells.width, cells.height) - 1.0f);
    const ivec2 second(at);
    const vec2 past = at - vec2(second);
    const auto weight = [](int tap, float t) { return tap == -1 ? 1 - t : tap == 2 ? t : 1; };
    vec4 sum(0);
    for (int v = -1; v <= 2; ++v) {
        for (int u = -1; u <= 2; ++u) {
            if (!cells.contains(second.x + u, second.y + v)) continue;
            const ColourSum cell = cells(n, second.x + u, second.y + v);
            sum += vec4(cell.r, cell.g, cell.b, cell.count) * (weight(u, past.x) * weight(v, past.y));
        }
    }
    return vec3(sum) / glsl::max(sum.w, 1e-4f);
}

/// A tile's views as the maps alone give them.
struct WarpedViews {
    TensorView<const Surface> surfaces;
    TensorView<const BackgroundEdge> edges;
    TensorView<const Rgba> colours;  ///< The nearest surface's colour. Alpha is 0 in a disocclusion.

    /// Returns the mean of `colour_at(step, distance)` over the row and the column of a disoccluded pixel. `step` is
    /// one pixel towards the background, whose edge lies `distance` steps away.
    template <class ColourAt>
    MIDVIEW_HD vec3 mean_over_axes(int n, int x, int y, ColourAt colour_at) const {
        const BackgroundEdge edge = edges(n, x, y);
        const ivec2 offsets(edge.offsets[0], edge.offsets[1]), signs = glsl::clamp(offsets, -1, 1);
        const vec3 of_row = colour_at(ivec2(signs.x, 0), glsl::abs(offsets.x));
        if (edge.column_share == 0) return of_row;
        return interpolate(of_row, colour_at(ivec2(0, signs.y), glsl::abs(offsets.y)), edge.column_share);
    }

    /// Returns the colour at the background's edge, for a disoccluded pixel.
    MIDVIEW_HD vec3 edge_colour(int n, int x, int y) const {
        return mean_over_axes(n, x, y, [&](ivec2 step, int distance) {
            const ivec2 source = ivec2(x, y) + step * (distance + kEdgeMargin);
            return levels_of(colours.clamped(n, source.x, source.y));
        });
    }
};

/// One thread sums one fine cell: the colours of its known pixels, and the edge colours of its disoccluded ones.
struct SumFineCells {
    WarpedViews warped;
    TensorView<ColourSum> known;
    TensorView<ColourSum> disoccluded;

    MIDVIEW_HD void operator()(int n, int cell_x, int cell_y) const {
        ColourSum of_known{}, of_disoccluded{};
        MIDVIEW_UNROLL
        for (int i = 0; i < kFineCell * kFineCell; ++i) {
            const int x = cell_x * kFineCell + i % kFineCell, y = cell_y * kFineCell + i / kFineCell;
            if (!warped.colours.contains(x, y)) continue;
            const Rgba colour = warped.colours(n, x, y);
            if (colour.a != 0) {
                of_known += ColourSum::of(colour);
            } else {
                of_disoccluded += ColourSum::of(rounded_pixel(warped.edge_colour(n, x, y), 0));
            }
        }
        known(n, cell_x, cell_y) = of_known;
        disoccluded(n, cell_x, cell_y) = of_disoccluded;
    }
};

struct SumCoarseCells {
    TensorView<const ColourSum> fine;
    TensorView<ColourSum> coarse;

    MIDVIEW_HD void operator()(int n, int cell_x, int cell_y) const {
        constexpr int kSide = kCoarseCell / kFineCell;
        ColourSum sum{};
        MIDVIEW_UNROLL
        for (int i = 0; i < kSide * kSide; ++i) {
            const int x = cell_x * kSide + i % kSide, y = cell_y * kSide + i / kSide;
            if (fine.contains(x, y)) sum += fine(n, x, y);
        }
        coarse(n, cell_x, cell_y) = sum;
    }
};

/// What a disoccluded pixel is painted with. Colours run from 0 to 255.
struct Inpainting {
    WarpedViews warped;
    TensorView<const Extremes> extremes_in_rows;
    TensorView<const ColourSum> known;
    TensorView<const ColourSum> fine;
    TensorView<const ColourSum> coarse;

    /// Returns the edge's colour, more blurred with `blur_logit` and with the distance from the edge.
    MIDVIEW_HD vec3 background(int n, int x, int y, float blur_logit) const {
        const vec3 sharp = warped.edge_colour(n, x, y);
        const vec3 soft = local_mean<kFineCell>(fine, n, x, y), softest = local_mean<kCoarseCell>(coarse, n, x, y);
        const float blur = nn::sigmoid(blur_logit + nn::log(warped.edges(n, x, y).distance() / 12));
        return interpolate(interpolate(sharp, soft, blur), interpolate(soft, softest, blur), blur);
    }

    /// Returns the background's fine detail, mirrored about its edge, and back and forth in a wide disocclusion.
    MIDVIEW_HD vec3 texture(int n, int x, int y) const {
        constexpr float kShare = 0.7f;
        constexpr float kLimit = 0.15f * 255;  // Stronger detail is an object's outline, which must not be seen twice.

        const vec3 mirrored = warped.mean_over_axes(n, x, y, [&](ivec2 step, int distance) {
            const int folded = kMirrorReach - glsl::abs(distance % (2 * kMirrorReach) - kMirrorReach);
            const ivec2 edge = ivec2(x, y) + step * distance, last(warped.colours.width - 1, warped.colours.height - 1);
            const ivec2 source = glsl::clamp(edge + step * (folded + kEdgeMargin), ivec2(0), last);
            const Rgba colour = warped.colours(n, source.x, source.y);
            if (colour.a == 0) return vec3(0);
            const vec3 detail = (levels_of(colour) - local_mean<kFineCell>(known, n, source.x, source.y)) / kLimit;
            const int nearest = Extremes::in_square(extremes_in_rows, n, source.x, source.y).greatest;
            const float in_front = in_pixels(nearest - warped.surfaces(n, edge.x, edge.y).filled);
            return vec3(nn::tanh(detail.x), nn::tanh(detail.y), nn::tanh(detail.z)) * nn::saturate(2 - in_front / 6);
        });
        return mirrored * (kShare * kLimit * nn::saturate((warped.edges(n, x, y).distance() - 1) / 4));
    }
};

}  // namespace midview::view_net
