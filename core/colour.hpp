// Pixels: 8 bits a channel, sRGB-encoded.
#pragma once

#include <cstdint>

#include "core/portable.hpp"

namespace midview {

using Grey = std::uint8_t;

/// Packed, as files hold it and as it crosses the bus.
struct Rgb {
    std::uint8_t r, g, b;
    bool operator==(const Rgb&) const = default;
};

/// One aligned word, as stages and textures hold it. Alpha is 255 in an eye's picture.
struct alignas(4) Rgba {
    std::uint8_t r, g, b, a;
    bool operator==(const Rgba&) const = default;
};

MIDVIEW_HD Rgba opaque(Rgb pixel) {
    return {pixel.r, pixel.g, pixel.b, 255};
}

MIDVIEW_HD Rgb without_alpha(Rgba pixel) {
    return {pixel.r, pixel.g, pixel.b};
}

/// BT.601 weights in 256ths. They sum to 256, so a grey pixel keeps its level.
MIDVIEW_HD Grey luma(Rgba pixel) {
    return Grey((77 * pixel.r + 150 * pixel.g + 29 * pixel.b + 128) >> 8);
}

/// The sum of the three channels' absolute differences, for pixels of equal alpha.
MIDVIEW_HD int colour_distance(Rgba a, Rgba b) {
#ifdef __CUDA_ARCH__
    return int(__vsadu4(reinterpret_cast<const unsigned&>(a), reinterpret_cast<const unsigned&>(b)));
#else
    return __builtin_abs(a.r - b.r) + __builtin_abs(a.g - b.g) + __builtin_abs(a.b - b.b);
#endif
}

}  // namespace midview
