// The edge-aware median, which moves the edges of a dense map onto those of the picture.
#pragma once

#include "core/stereo.hpp"

namespace midview {

/// Of 5x5 samples that lie `spacing` apart, weighted by colour. Flat parts are left alone.
void edge_aware_median(const Device& device, ImageView<const Rgba> colour, ImageView<const Disparity> map, int spacing,
                       ImageView<Disparity> filtered);

}  // namespace midview
