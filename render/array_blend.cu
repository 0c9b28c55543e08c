#include "render/array_blend.hpp"

#include "core/for_each_pixel.hpp"
#include "render/splat.hpp"
#include "vision/imgproc/interpolate.hpp"

namespace midview {
namespace {

using namespace glsl;

/// Warps a neighbour backwards into the stack of windows, at the disparities of the plan. Alpha is 0 where the
/// neighbour's picture ends.
struct WarpNeighbour {
    ImageView<const Rgba> picture;
    float position;  ///< The neighbour's place, in the pair's baselines from its left eye.
    vec2 scale;      ///< The picture's pixels for each of a view's.
    int first_row;
    Disparities plan;
    int words;  ///< The length of the plan's entries, in disparities.
    Views views;
    ImageView<Rgba> warped;

    MIDVIEW_HD void operator()(int x, int stack_row) const {
        const auto [index, y] = row_in_stack(views, stack_row);
        const float disparity = in_pixels(plan(x * words, stack_row));
        const vec3 in_eyes = eye_pixels(views, view_number(views, index), {x, y}, disparity);
        const vec2 at = (vec2(in_eyes.x - position * disparity, in_eyes.z + float(first_row)) + 0.5f) * scale - 0.5f;
        const bool inside = at == clamp(at, vec2(0), vec2(picture.width - 1, picture.height - 1));
        warped(x, stack_row) = inside ? reexposed(interpolate<Bicubic>(picture, {at.x, at.y}), {1, 1, 1}) : Rgba{};
    }
};

/// A neighbour's weight falls with its mean difference from the view over 3x3 pixels, which is large where it is
/// occluded.
struct BlendNeighbours {
    ImageView<const Rgba> painted;
    ImageView<const Rgba> warped[2];  ///< One may be empty.
    Views views;
    ImageView<Rgba> blended;

    MIDVIEW_HD void operator()(int x, int stack_row) const {
        constexpr float kFullWeight = 0.45f;  // Against 1 for both eyes together.
        constexpr float kDifferenceAtHalfWeight = 9 * 24;
        const float position = view_number(views, row_in_stack(views, stack_row).index).position;
        const float fade = clamp(4 * min(position, 1 - position), 0.0f, 1.0f);
        const Rgba own = painted(x, stack_row);
        vec4 sum(levels(own), 1);
        MIDVIEW_UNROLL
        for (const ImageView<const Rgba>& neighbour : warped) {
            if (neighbour.empty() || neighbour(x, stack_row).a == 0) continue;
            int difference = 0;
            MIDVIEW_UNROLL
            for (int n = 0; n < 9; ++n) {
                const int u = x + n % 3 - 1, v = stack_row + n / 3 - 1;
                difference += colour_distance(painted.clamped(u, v), neighbour.clamped(u, v));
            }
            const float ratio = float(difference) / kDifferenceAtHalfWeight;
            sum +=
                vec4(levels(neighbour(x, stack_row)), 1) * (fade * kFullWeight / (1 + ratio * ratio * ratio * ratio));
        }
        blended(x, stack_row) = to_pixel(vec4(vec3(sum) / sum.w, own.a) / 255.0f);
    }
};

struct BlendView {
    ViewShare shares[kMostViewShares];
    ImageView<Rgba> window;

    MIDVIEW_HD void operator()(int x, int y) const {
        constexpr float kOccludedWeight = 0.25f;
        vec4 sum(0);
        float total = 0;
        MIDVIEW_UNROLL
        for (const ViewShare& share : shares) {
            if (share.weight == 0) continue;
            const vec4 colour = fetch(share.window, {x, y});
            const float weight = colour.w > 0 ? share.weight * kOccludedWeight : share.weight;
            sum += weight * colour;
            total += weight;
        }
        window(x, y) = to_pixel({vec3(sum) / total, sum.w > total / 2});
    }
};

}  // namespace

SharedImage<Rgba> blend_neighbours(const Device& device, const Drawing& part, ImagePool<Rgba>& pool) {
    const ViewLayout& layout = part.layout;
    const Frame& frame = part.frame;
    if (layout.scale < 1) return part.painted;
    const Size size = part.painted.size();
    const int words = int(gl::texel_bytes(part.plan.passes->plan_format) / sizeof(Disparity));
    SharedImage<Rgba> warped[2], blended;
    for (std::size_t side = 0; side < 2; ++side) {
        const SourceView& neighbour = frame.neighbours[side];
        if (neighbour.colour.empty()) continue;
        const float position = (neighbour.camera.x - frame.eye(Side::left).camera.x) / frame.baseline();
        const vec2 scale = vec2(to_vector(frame.content.size())) / vec2(to_vector(layout.scaled));
        for_each_pixel(
            device, size,
            WarpNeighbour{neighbour.colour, position, scale, layout.first_row, part.plan.entries<Disparity>(), words,
                          layout.views, warped[side].allocate(pool, device, size)});
    }
    for_each_pixel(
        device, size,
        BlendNeighbours{part.painted, {warped[0], warped[1]}, layout.views, blended.allocate(pool, device, size)});
    return blended;
}

void blend_view(const Device& device, std::span<const ViewShare> shares, ImageView<Rgba> window) {
    BlendView blend{{}, window};
    std::copy(shares.begin(), shares.end(), blend.shares);
    for_each_pixel(device, window.size(), blend);
}

}  // namespace midview
