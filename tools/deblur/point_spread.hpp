// How a lens or a shake has spread each point of light.
#pragma once

#include "core/colour.hpp"
#include "core/image.hpp"

namespace midview {

/// In host memory. Its weights sum to 1, and its centre is the pixel (width / 2, height / 2).
using PointSpread = Image<float>;

inline constexpr int kMaxSpreadSide = 513;
inline constexpr double kMaxGaussianSigma = 64;
inline constexpr double kMaxDiscRadius = 255;

PointSpread gaussian_spread(double sigma);
/// A lens out of focus. The rim is anti-aliased.
PointSpread disc_spread(double radius);
/// From a picture of a point: light on black. Throws an Error if it is all black.
PointSpread pictured_spread(ImageView<const Rgb> picture);

}  // namespace midview
