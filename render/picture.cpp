#include "render/picture.hpp"

#include <algorithm>

namespace midview {

std::optional<float> Picture::disparity_at(int x, int y) const {
    const glsl::Views& views = drawing_.layout.views;
    const std::optional<ViewPixel> hit = view_pixel_at(views, drawing_.composition, {x, y});
    if (!hit) return std::nullopt;

    const Drawing& part = drawing_.part_with(hit->index);
    const Plan& plan = part.plan;
    const glsl::ivec2 at = glsl::view_number(part.layout.views, hit->index - part.first_view).plan_corner + hit->pixel;
    const int words = int(gl::texel_bytes(plan.passes->plan_format) / sizeof(Disparity));
    const ImageView<const Disparity> word =
        drawing_.depth.empty() ? plan.entries<Disparity>().crop({(plan.first_column + at.x) * words, at.y, 1, 1})
                               : drawing_.depth.crop({at.x, at.y, 1, 1});
    const Disparity disparity = to_host(device_, word)(0, 0);
    if (disparity == kUnknownDisparity) return std::nullopt;
    return glsl::in_pixels(disparity) / part.layout.scale / part.frame.baseline();
}

std::optional<ViewBox> Picture::box_in_scene(Rect part) const {
    using glsl::ivec2, glsl::vec2;
    const glsl::Views& views = drawing_.layout.views;
    const std::optional<glsl::Composition>& composition = drawing_.composition;
    const ivec2 half = glsl::to_vector(part.size()) / 2;
    const std::optional<ViewPixel> hit = view_pixel_at(views, composition, ivec2(part.x, part.y) + half);
    if (!hit) return std::nullopt;

    const glsl::View view = glsl::view_number(views, hit->index);
    const bool stretched = composition && composition->method == glsl::kLenticular;
    const vec2 view_pixels = stretched ? vec2(views.tile) / vec2(composition->size) : vec2(1);
    const vec2 scene_pixels =
        vec2(glsl::to_vector(frame().content.size())) / vec2(glsl::to_vector(drawing_.layout.scaled));
    const vec2 middle = vec2(hit->pixel) + vec2(view.shift, float(drawing_.layout.first_row) + views.crop_top);
    const ivec2 corner = glm::round((middle - vec2(half) * view_pixels) * scene_pixels);
    const ivec2 size = glm::round(vec2(glsl::to_vector(part.size())) * view_pixels * scene_pixels);
    return ViewBox{{corner.x, corner.y, size.x, size.y}, view.positions.x};
}

void Picture::converge_on(float disparity, DisplaySettings& display) const {
    const bool fitted_for_comfort =
        display.auto_depth == AutoDepth::automatic && drawing_.layout.depth_strength != display.depth_strength;
    if (fits_depth(display) || fitted_for_comfort) {
        display.auto_depth = AutoDepth::off;
        display.depth_strength = std::min(drawing_.layout.depth_strength, kMaxDepthStrength);
    }
    display.parallax_tag = false;
    display.convergence = std::clamp<float>(disparity, -kMaxDisparity, kMaxDisparity);
}

}  // namespace midview
