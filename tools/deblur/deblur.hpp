// Wiener deconvolution of a picture whose blur is known.
#pragma once

#include "tools/deblur/point_spread.hpp"

namespace midview {

/// The deviation of the picture's noise in grey levels, judged by its finest detail, which blur leaves to noise alone.
float estimate_noise(ImageView<const Rgb> picture);

/// From host memory to host memory. More `noise` gives a smoother result.
Image<Rgb> deblur(const Device& device, ImageView<const Rgb> picture, const PointSpread& spread, float noise);

}  // namespace midview
