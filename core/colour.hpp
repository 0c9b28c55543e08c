// Pixels: 8 bits a channel, sRGB-encoded.
#pragma once

#include <cstdint>

#include "core/portable.hpp"

namespace midview {

using Grey = std::uint8_t;

/// A packed pixel, as files hold it and as it is uploaded.
struct Rgb {
    std::uint8_t r, g, b;
    bool operator==(const Rgb&) const = default;
};

/// A pixel in one aligned word, as stages and textures hold it. Alpha is 255 in an eye's picture.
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

/// Returns the luma with BT.601's weights in 256ths. They sum to 256, so a grey pixel keeps its level.
MIDVIEW_HD Grey luma(Rgba pixel) {
    return Grey((77 * pixel.r + 150 * pixel.g + 29 * pixel.b + 128) >> 8);
}

/// Returns the sum of absolute differences (SAD) of the channels. Both pixels must have the same alpha.
MIDVIEW_HD int colour_distance(Rgba a, Rgba b) {
#ifdef __CUDA_ARCH__
    return int(__vsadu4(reinterpret_cast<const unsigned&>(a), reinterpret_cast<const unsigned&>(b)));
#else
    return __builtin_abs(a.r - b.r) + __builtin_abs(a.g - b.g) + __builtin_abs(a.b - b.b);
#endif
}

// Channels holds a pixel as integers for weighted sums: one vector register on a CPU, three scalars on a GPU.
#ifdef __CUDA_ARCH__

struct Channels {
    int level[3];

    __device__ int operator[](int channel) const { return level[channel]; }
    __device__ Channels operator*(int weight) const {
        return {level[0] * weight, level[1] * weight, level[2] * weight};
    }
    __device__ void operator+=(Channels other) {
        for (int c = 0; c < 3; ++c) level[c] += other[c];
    }
};

__device__ inline Channels channels(Rgba pixel) {
    return {pixel.r, pixel.g, pixel.b};
}

#else

using Channels [[gnu::vector_size(16)]] = int;

MIDVIEW_HD Channels channels(const Rgba& pixel) {
    int word;
    __builtin_memcpy(&word, &pixel, sizeof(word));
    return Channels{word, word, word, word} >> Channels{0, 8, 16, 24} & 255;
}

#endif

}  // namespace midview
