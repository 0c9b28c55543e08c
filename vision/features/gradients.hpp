// Sobel gradients, which corners, descriptors and sub-pixel matching all start from.
#pragma once

#include <cstdint>

#include "core/colour.hpp"
#include "core/image.hpp"

namespace midview {

/// A slope of one grey level a pixel gives kSobelGain.
struct alignas(4) Gradient {
    std::int16_t x, y;
};

inline constexpr int kSobelGain = 8;

/// The outermost pixels get zero.
void sobel(const Device& device, ImageView<const Grey> grey, ImageView<Gradient> gradients);

}  // namespace midview
