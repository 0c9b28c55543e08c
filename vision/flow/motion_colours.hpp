// Shows a motion field as a picture.
#pragma once

#include "core/colour.hpp"
#include "vision/flow/motion.hpp"

namespace midview {

/// Hue is the direction of travel: red to the right, yellow-green down, cyan to the left and violet up. Rest is white,
/// and the colour is full at `full_speed` pixels of the frame per frame. Pixels that lost their tracker are darker.
/// The picture is in the device's memory and has the frame's size. It is white if the field is empty.
void colour_motion(const Device& device, const MotionField& field, float full_speed, ImageView<Rgba> picture);

/// A `full_speed` that suits ordinary footage of that size.
inline float usual_full_speed(Size frame) {
    return float(frame.width + frame.height) / 100;
}

}  // namespace midview
