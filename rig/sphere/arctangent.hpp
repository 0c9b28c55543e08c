// An arctangent that, unlike atan2f, gives the same bits on every processor.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/portable.hpp"

namespace midview {

/// Returns the angle of (x, y) in radians, from -π to π, to within 1e-6.
MIDVIEW_HD float arctangent(float y, float x) {
    constexpr float kHalfTurn = std::numbers::pi_v<float>;
    const float wide = fabsf(x), tall = fabsf(y);
    // This is the tangent of half the angle to the nearer axis. It is at most 0.42, so its Taylor series is short.
    const float t = std::min(wide, tall) / (std::max(wide, tall) + sqrtf(x * x + y * y) + 1e-30f);
    float series = 0;
    MIDVIEW_UNROLL
    for (int power = 13; power > 0; power -= 2) series = 1 / float(power) - t * t * series;
    const float octant = 2 * t * series;
    const float quadrant = tall > wide ? kHalfTurn / 2 - octant : octant;
    return copysignf(x < 0 ? kHalfTurn - quadrant : quadrant, y);
}

}  // namespace midview
