// Views that show their own numbers, for setting up a display by eye.
#pragma once

#include "render/glsl.hpp"

namespace midview {

/// Each tile gets its number, counted from 1 at the leftmost camera, on a hue of its own, above a mark whose place
/// along the tile is the view's place in the cone.
void paint_test_card(const Device& device, const glsl::Views& views, Image<Rgba>& picture);

}  // namespace midview
