// The functions that the networks' pixel stages apply to single values. Their errors lie far below a half's precision.
// On CUDA they are the hardware's approximations. On the CPU they have no branch or call, so that loops vectorise.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>

#include "core/portable.hpp"

namespace midview::nn {

inline constexpr float kLn2 = std::numbers::ln2_v<float>;

#ifdef __CUDA_ARCH__
MIDVIEW_HD float multiply_add(float a, float b, float c) {
    return __fmaf_rn(a, b, c);
}
MIDVIEW_HD float divide(float a, float b) {
    return __fdividef(a, b);
}
MIDVIEW_HD float exp2(float x) {
    asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}
MIDVIEW_HD float log2(float x) {
    asm("lg2.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}
MIDVIEW_HD float sqrt(float x) {
    asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}
MIDVIEW_HD float saturate(float x) {
    return __saturatef(x);
}
#else
MIDVIEW_HD float multiply_add(float a, float b, float c) {
    return a * b + c;
}
MIDVIEW_HD float divide(float a, float b) {
    return a / b;
}
/// Treats an x beyond 125 in magnitude as that limit.
MIDVIEW_HD float exp2(float x) {
    // The clamp compares integers, because GCC keeps a branch for floats, whose comparison may trap.
    const int magnitude = std::min(std::bit_cast<int>(std::abs(x)), std::bit_cast<int>(125.0f));
    x = std::copysign(std::bit_cast<float>(magnitude), x);
    const int whole = int(x + 128.5f) - 128;
    const float r = (x - float(whole)) * kLn2;
    const float series = 1 + r * (1 + r * (1.0f / 2 + r * (1.0f / 6 + r * (1.0f / 24 + r * (1.0f / 120)))));
    return series * std::bit_cast<float>((whole + 127) << 23);
}
/// Returns -127 for 0.
MIDVIEW_HD float log2(float x) {
    // The mantissa m lies between the square roots of 1/2 and 2, and ln(m) is 2 atanh((m - 1) / (m + 1)).
    const int whole = (std::bit_cast<int>(x) - std::bit_cast<int>(std::numbers::sqrt2_v<float> / 2)) >> 23;
    const float m = std::bit_cast<float>(std::bit_cast<int>(x) - (whole << 23)), r = (m - 1) / (m + 1);
    return float(whole) + r * (2 / kLn2 + r * r * (2 / kLn2 / 3 + r * r * (2 / kLn2 / 5)));
}
MIDVIEW_HD float sqrt(float x) {
    return std::sqrt(x);
}
MIDVIEW_HD float saturate(float x) {
    return x < 0 ? 0 : x > 1 ? 1 : x;
}
#endif

MIDVIEW_HD float exp(float x) {
    return exp2(x * (1 / kLn2));
}
MIDVIEW_HD float log(float x) {
    return log2(x) * kLn2;
}
MIDVIEW_HD float sigmoid(float x) {
    return divide(1, 1 + exp(-x));
}
MIDVIEW_HD float tanh(float x) {
    return multiply_add(2, sigmoid(2 * x), -1);
}

/// Returns asinh(x) / 2, which makes a difference of any size a small input.
MIDVIEW_HD float squash(float x) {
    return std::copysign(kLn2 / 2 * log2(std::abs(x) + sqrt(multiply_add(x, x, 1))), x);
}

}  // namespace midview::nn
