// What the device prepares for each pixel of a view, so that painting it takes few taps.
#pragma once

#include <cstdint>

#include "core/stereo.hpp"

namespace midview {

/// One RGBA16I texel. Shares run from 0 to 255.
struct alignas(8) PlanEntry {
    Disparity first;
    Disparity second;          ///< In a hole: how many columns away the pixel lies that it borrows from.
    std::uint8_t first_right;  ///< The right eye's share in the first surface's colour.
    std::uint8_t second_right;
    std::uint8_t second_share;  ///< The second surface's share in the pixel.
    std::uint8_t kind;          ///< As shaders/shared/planned.glsl numbers them.

    bool operator==(const PlanEntry&) const = default;
};

}  // namespace midview
