// Dense optical flow: the flow field that the tracker computes, and its colour coding.
#pragma once

#include <cstdint>

#include "core/colour.hpp"
#include "core/image.hpp"

namespace midview {

inline constexpr int kMotionBits = 5;
inline constexpr int kMotionSteps = 1 << kMotionBits;

/// A backward flow vector: it points from a pixel to where its content lay in the previous frame, in 32nds of a pixel.
struct alignas(4) Motion {
    std::int16_t x, y;
    bool operator==(const Motion&) const = default;
};

/// The number of frames that a pixel has been tracked for, up to 255. It is 0 where the content was just disoccluded,
/// entered the picture or changed. Such a pixel has only the motion of its surroundings.
using Age = std::uint8_t;

/// A view of one frame's optical flow, in the device's memory.
struct MotionField {
    ImageView<const Motion> motion;
    ImageView<const Age> age;
    int reduction = 1;  ///< The frame's size divided by the field's. Motion is measured in the field's pixels.

    MIDVIEW_HD bool empty() const { return motion.empty(); }
};

/// Rounds 32nds of a pixel to whole pixels.
MIDVIEW_HD int nearest_pixel(int steps) {
    return (steps + kMotionSteps / 2) >> kMotionBits;
}

/// Returns the vector (x, y), saturated at about 1000 pixels.
MIDVIEW_HD Motion make_motion(int x, int y) {
    constexpr int kLimit = INT16_MAX;
    return {std::int16_t(clamp_index(x + kLimit, 2 * kLimit) - kLimit),
            std::int16_t(clamp_index(y + kLimit, 2 * kLimit) - kLimit)};
}

/// Returns the L1 distance between two vectors, in 32nds of a pixel.
MIDVIEW_HD int motion_distance(Motion a, Motion b) {
    return __builtin_abs(a.x - b.x) + __builtin_abs(a.y - b.y);
}

/// Queues drawing the flow as a colour wheel. Hue is the direction of travel: red to the right, yellow-green down, cyan
/// to the left and violet up. A pixel at rest is white, and the colour is saturated at `full_speed` frame pixels per
/// frame. Pixels of age 0 are darker. `picture` lies in the device's memory and has the frame's size. It becomes white
/// if the field is empty.
void colour_motion(const Device& device, const MotionField& field, float full_speed, ImageView<Rgba> picture);

/// Returns a `full_speed` that suits ordinary footage of the given size.
inline float usual_full_speed(Size frame) {
    return float(frame.width + frame.height) / 100;
}

}  // namespace midview
