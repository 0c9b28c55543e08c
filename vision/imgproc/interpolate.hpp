// Interpolation of a picture between its pixels, for pixel stages. Sums are integers, so both back ends give the same
// bits.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "core/camera.hpp"
#include "core/colour.hpp"
#include "core/image.hpp"

namespace midview {

/// A kernel's weights are integers that sum to this.
inline constexpr int kKernelSum = 1024;

struct Bilinear {
    static constexpr int kTaps = 2;
    MIDVIEW_HD static std::array<int, kTaps> weights(float t) {
        return {kKernelSum - int(kKernelSum * t), int(kKernelSum * t)};
    }
};

/// Keys' cubic kernel. Its parameter is on the sharp side, so that a resampled eye looks like the other eye, which was
/// not resampled.
struct Bicubic {
    static constexpr int kTaps = 4;
    MIDVIEW_HD static std::array<int, kTaps> weights(float t) {
        constexpr float kA = -0.6f;
        const float lobes = kA * kKernelSum * t * (1 - t);
        const int before = int(lobes * (1 - t));
        const int after = int(lobes * t);
        const int next = int(kKernelSum * t * t * (3 - 2 * t)) - before;
        return {before, kKernelSum - before - next - after, next, after};
    }
};

/// Returns red, green and blue, which a cubic kernel may carry a little past 0 and 255. The border is replicated.
template <class Kernel>
MIDVIEW_HD std::array<float, 3> interpolate(ImageView<const Rgba> picture, Point at) {
    constexpr int kTaps = Kernel::kTaps;
    const Point whole{floorf(at.x), floorf(at.y)};
    const auto across = Kernel::weights(at.x - whole.x);
    const auto down = Kernel::weights(at.y - whole.y);
    const int left = int(whole.x) - (kTaps / 2 - 1);
    const int top = int(whole.y) - (kTaps / 2 - 1);
    Channels sums{};
    const auto add_taps = [&](auto tap) {
        for (int j = 0; j < kTaps; ++j) {
            Channels in_row{};
            for (int i = 0; i < kTaps; ++i) in_row += channels(tap(left + i, top + j)) * across[i];
            sums += in_row * down[j];
        }
    };
    if (picture.contains(left, top) && picture.contains(left + kTaps - 1, top + kTaps - 1)) {
        add_taps([&](int x, int y) -> const Rgba& { return picture(x, y); });
    } else {
        add_taps([&](int x, int y) -> const Rgba& { return picture.clamped(x, y); });
    }
    constexpr float kScale = 1.0f / (kKernelSum * kKernelSum);
    return {float(sums[0]) * kScale, float(sums[1]) * kScale, float(sums[2]) * kScale};
}

/// Interpolates a picture of one channel bilinearly. The result is exact where the four pixels are equal.
template <class T>
MIDVIEW_HD float level_between(ImageView<const T> picture, Point at) {
    const Point whole{floorf(at.x), floorf(at.y)};
    const auto mix = [](float from, float to, float share) { return from + share * (to - from); };
    const auto in_row = [&](int y) {
        return mix(float(picture.clamped(int(whole.x), y)), float(picture.clamped(int(whole.x) + 1, y)),
                   at.x - whole.x);
    };
    return mix(in_row(int(whole.y)), in_row(int(whole.y) + 1), at.y - whole.y);
}

/// Returns the pixel for `colour * gain + lift`. Clipped white is really brighter than its level, so it is never
/// darkened, which would turn a blown-out sky grey.
MIDVIEW_HD Rgba reexposed(std::array<float, 3> colour, std::array<float, 3> gain, std::array<float, 3> lift = {}) {
    const float white = std::clamp((std::min(colour[0], std::min(colour[1], colour[2])) - 240) / 12, 0.0f, 1.0f);
    const auto level = [&](int channel) {
        const float changed = colour[channel] * gain[channel] + lift[channel];
        const float restored = changed + white * std::max(0.0f, colour[channel] - changed);
        return std::uint8_t(clamp_index(int(lrintf(restored)), 256));
    };
    return {level(0), level(1), level(2), 255};
}

}  // namespace midview
