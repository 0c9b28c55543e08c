// Colours for numbers.
#pragma once

#include <array>

#include "core/stereo.hpp"

namespace midview {

using Palette = std::array<Rgba, 256>;

/// From far to near, as `midview disparity --colour` paints it.
const Palette& disparity_palette();
/// From black through red and yellow to white.
const Palette& error_palette();

/// Spreads the range over the palette, which is one row in the device's memory. Unknown pixels are black.
void apply_palette(const Device& device, ImageView<const Disparity> map, DisparityRange range,
                   ImageView<const Rgba> palette, ImageView<Rgba> picture);
void paint_grey(const Device& device, ImageView<const Grey> levels, ImageView<Rgba> picture);

}  // namespace midview
