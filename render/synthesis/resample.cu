#include "render/synthesis/resample.hpp"

#include <type_traits>

#include "core/for_each_pixel.hpp"
#include "render/glsl.hpp"

namespace midview {
namespace {

using namespace glsl;

constexpr int kLanczosReach = 4;

/// A whole pixel.
using Word [[gnu::may_alias]] = std::uint32_t;

/// The columns near the edges have a launch of their own, so that the CPU can vectorise the rest.
template <bool kNearEdge>
struct DoubleWidth {
    ImageView<const Rgba> eye;
    ImageView<Rgba> doubled;

    MIDVIEW_HD void operator()(int index, int y) const {
        constexpr int kWeights[kLanczosReach] = {158, -42, 15, -3};  // In 256ths, from the middle outwards.
        const int skipped = max(eye.width - 2 * kLanczosReach, 0);
        const int x = !kNearEdge ? index + kLanczosReach : index < kLanczosReach ? index : index + skipped;
        const auto* from = reinterpret_cast<const Word*>(eye.row(y));
        auto* to = reinterpret_cast<Word*>(doubled.row(y));
        const auto word = [&](int column) { return from[kNearEdge ? clamp_index(column, eye.width) : column]; };
        Word between = 0xff000000;
        MIDVIEW_UNROLL
        for (int shift = 0; shift < 24; shift += 8) {
            int sum = 128;
            MIDVIEW_UNROLL
            for (int i = 0; i < kLanczosReach; ++i) {
                sum += kWeights[i] * int((word(x - i) >> shift & 255) + (word(x + 1 + i) >> shift & 255));
            }
            between |= clamp_index(sum >> 8, 256) << shift;
        }
        to[2 * x] = word(x);
        to[2 * x + 1] = between;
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
    const int near_edges = min(eye.width, 2 * kLanczosReach);
    for_each_pixel(device, {eye.width - near_edges, eye.height}, DoubleWidth<false>{eye, doubled});
    for_each_pixel(device, {near_edges, eye.height}, DoubleWidth<true>{eye, doubled});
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
