#include "render/synthesis/resample.hpp"

#include <type_traits>

#include "core/for_each_pixel.hpp"
#include "render/glsl.hpp"

namespace midview {
namespace {

using namespace glsl;

struct DoubleWidth {
    ImageView<const Rgba> eye;
    ImageView<Rgba> doubled;

    MIDVIEW_HD void operator()(int x, int y) const {
        constexpr int kWeights[] = {158, -42, 15, -3};  // In 256ths, from the middle outwards.
        int red = 128, green = 128, blue = 128;
        MIDVIEW_UNROLL
        for (int i = 0; i < 4; ++i) {
            const Rgba before = eye(max(x - i, 0), y);
            const Rgba after = eye(min(x + 1 + i, eye.width - 1), y);
            red += kWeights[i] * (before.r + after.r);
            green += kWeights[i] * (before.g + after.g);
            blue += kWeights[i] * (before.b + after.b);
        }
        const auto level = [](int sum) { return Grey(clamp_index(sum >> 8, 256)); };
        doubled(2 * x, y) = eye(x, y);
        doubled(2 * x + 1, y) = {level(red), level(green), level(blue), 255};
    }
};

struct RescaleColours {
    ImageView<const Rgba> from;
    ImageView<Rgba> to;
    vec2 stretch;  ///< Pixels of `from` in one of `to`.

    MIDVIEW_HD void operator()(int x, int y) const {
        const vec2 centre = (vec2(x, y) + 0.5f) * stretch - 0.5f;
        const vec2 reach = max(stretch, 1.0f);
        const vec2 falloff = 1.0f / reach;
        const ivec2 first = max(ivec2(centre - reach + 1.0f), 0);
        const ivec2 last = min(ivec2(centre + reach), ivec2(from.width, from.height) - 1);
        vec4 sum(0);
        for (int v = first.y; v <= last.y; ++v) {
            for (int u = first.x; u <= last.x; ++u) {
                const vec2 weight = 1.0f - abs(vec2(u, v) - centre) * falloff;
                sum += vec4(levels(from(u, v)), 255) * (weight.x * weight.y);
            }
        }
        to(x, y) = to_pixel(sum / sum.w);
    }
};

template <class T>
struct RescaleMap {
    ImageView<const T> from;
    ImageView<T> to;

    MIDVIEW_HD void operator()(int x, int y) const {
        int value = from((2 * x + 1) * from.width / (2 * to.width), (2 * y + 1) * from.height / (2 * to.height));
        if constexpr (std::is_same_v<T, Disparity>) {
            constexpr int kLimit = kMaxDisparity * kSubpixels;
            if (value != kUnknownDisparity) value = clamp(value * to.width / from.width, -kLimit, kLimit);
        }
        to(x, y) = T(value);
    }
};

}  // namespace

void double_width(const Device& device, ImageView<const Rgba> eye, ImageView<Rgba> doubled) {
    for_each_pixel(device, eye.size(), DoubleWidth{eye, doubled});
}

void rescale(const Device& device, ImageView<const Rgba> from, ImageView<Rgba> to) {
    const vec2 stretch = vec2(from.width, from.height) / vec2(to.width, to.height);
    for_each_pixel(device, to.size(), RescaleColours{from, to, stretch});
}

void rescale(const Device& device, ImageView<const Disparity> from, ImageView<Disparity> to) {
    for_each_pixel(device, to.size(), RescaleMap<Disparity>{from, to});
}

void rescale(const Device& device, ImageView<const Confidence> from, ImageView<Confidence> to) {
    for_each_pixel(device, to.size(), RescaleMap<Confidence>{from, to});
}

}  // namespace midview
