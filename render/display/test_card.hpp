// The test card, in which each view shows its own number, for adjusting a display by eye.
#pragma once

#include "render/glsl.hpp"

namespace midview {

/// Resizes `picture` and paints every tile. A tile shows its view's number, counted from 1 at the leftmost camera, on a
/// hue of its own. A mark along its bottom edge shows the view's place in the viewing cone.
void paint_test_card(const Device& device, const glsl::Views& views, Image<Rgba>& picture);

}  // namespace midview
