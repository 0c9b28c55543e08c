// Trims a panorama's ragged edges.
#pragma once

#include "core/colour.hpp"
#include "core/image.hpp"

namespace midview {

/// The largest rectangle without a transparent pixel, of a picture in host memory.
Rect largest_opaque_rect(ImageView<const Rgba> picture);

}  // namespace midview
