// The forms of a picture that the matchers take.
#pragma once

#include "core/stereo.hpp"

namespace midview {

void convert_to_grey(const Device& device, ImageView<const Rgba> colour, ImageView<Grey> grey);

/// Left for right. For Grey, Rgba and Disparity.
template <class T>
void mirror(const Device& device, ImageView<const T> image, ImageView<T> mirrored);

constexpr Size half_size(Size size) {
    return {ceil_div(size.width, 2), ceil_div(size.height, 2)};
}

/// The mean of each 2x2 block, into an image of half_size.
void halve(const Device& device, ImageView<const Rgba> image, ImageView<Rgba> half);

}  // namespace midview
