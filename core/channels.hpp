// A pixel's channels as integers, for weighted sums: one vector register on a CPU, three plain ones on a GPU.
#pragma once

#include "core/colour.hpp"

namespace midview {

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
