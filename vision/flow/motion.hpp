// What the tracker tells of each pixel.
#pragma once

#include <cstdint>

#include "core/image.hpp"

namespace midview {

inline constexpr int kMotionBits = 5;
inline constexpr int kMotionSteps = 1 << kMotionBits;

/// From a pixel to where its content lay in the previous frame, in 32nds of a pixel.
struct alignas(4) Motion {
    std::int16_t x, y;
    bool operator==(const Motion&) const = default;
};

/// Frames for which a pixel's tracker has lasted, up to 255. It is 0 where none was found: the content is newly
/// uncovered, has entered the picture or has changed, and its motion is only that of its surroundings.
using Age = std::uint8_t;

/// In the device's memory.
struct MotionField {
    ImageView<const Motion> motion;
    ImageView<const Age> age;
    int reduction = 1;  ///< The frame's pixels to one of the field's, along each side. Motion is in the field's.

    MIDVIEW_HD bool empty() const { return motion.empty(); }
};

MIDVIEW_HD int nearest_pixel(int steps) {
    return (steps + kMotionSteps / 2) >> kMotionBits;
}

/// Saturates, at about 1000 pixels.
MIDVIEW_HD Motion make_motion(int x, int y) {
    constexpr int kMost = INT16_MAX;
    return {std::int16_t(clamp_index(x + kMost, 2 * kMost) - kMost),
            std::int16_t(clamp_index(y + kMost, 2 * kMost) - kMost)};
}

/// Along the axes, in 32nds of a pixel.
MIDVIEW_HD int motion_distance(Motion a, Motion b) {
    return __builtin_abs(a.x - b.x) + __builtin_abs(a.y - b.y);
}

}  // namespace midview
