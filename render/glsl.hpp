// Lets the `.glsl` files in shaders/ compile as C++, for the host and for CUDA; shaders/prelude.glsl defines the same
// names in GLSL. Those files keep to what both languages accept: no swizzles, and an `f` on every real number.
#pragma once

#include <glm/common.hpp>
#include <glm/exponential.hpp>
#include <glm/geometric.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>

#include "core/stereo.hpp"

namespace midview::glsl {

using glm::abs, glm::clamp, glm::dot, glm::floor, glm::fract, glm::max, glm::min, glm::mix, glm::pow, glm::step;
using glm::ivec2, glm::ivec3, glm::ivec4, glm::vec2, glm::vec3, glm::vec4;

using Colours = ImageView<const Rgba>;
using Disparities = ImageView<const Disparity>;

/// One RGBA16I texel of a plan.
struct alignas(8) PlanTexel {
    std::int16_t x, y, z, w;
};
using PlanTexture = ImageView<const PlanTexel>;

MIDVIEW_HD vec3 levels(Rgba pixel) {
    return {pixel.r, pixel.g, pixel.b};
}

MIDVIEW_HD vec4 fetch(Colours image, ivec2 pixel) {
    const Rgba texel = image(pixel.x, pixel.y);
    return vec4(levels(texel), texel.a) * (1 / 255.0f);
}

MIDVIEW_HD ivec4 fetch(Disparities image, ivec2 pixel) {
    return {image(pixel.x, pixel.y), 0, 0, 1};
}

MIDVIEW_HD ivec4 fetch(PlanTexture image, ivec2 pixel) {
    const PlanTexel texel = image(pixel.x, pixel.y);
    return {texel.x, texel.y, texel.z, texel.w};
}

MIDVIEW_HD vec3 filtered(Colours image, vec2 /*texel*/, vec2 at) {
    const vec2 inside = clamp(at, vec2(0), vec2(image.width - 1, image.height - 1));
    const ivec2 before(inside);
    const vec2 past = inside - vec2(before);
    const int after = min(before.x + 1, image.width - 1);
    const auto in_row = [&](int y) {
        return mix(levels(image(before.x, y)), levels(image(after, y)), past.x) * (1 / 255.0f);
    };
    return past.y == 0 ? in_row(before.y) : mix(in_row(before.y), in_row(before.y + 1), past.y);
}

/// Converts a shader's result as a framebuffer would.
MIDVIEW_HD Rgba to_pixel(vec4 colour) {
    const ivec4 level = ivec4(clamp(colour, 0.0f, 1.0f) * 255.0f + 0.5f);
    return {Grey(level.x), Grey(level.y), Grey(level.z), Grey(level.w)};
}

#define CONST_REF(Type) const Type&  // NOLINT(bugprone-macro-parentheses): a type cannot stand in parentheses.
#include "shaders/views.glsl"
// The displays build on the views.
#include "shaders/display/displays.glsl"

inline ivec2 to_vector(Size size) {
    return {size.width, size.height};
}

inline Size to_size(ivec2 size) {
    return {size.x, size.y};
}

}  // namespace midview::glsl
