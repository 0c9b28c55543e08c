// Wiener deconvolution of a picture whose point-spread function (PSF) is known.
#pragma once

#include "core/colour.hpp"
#include "core/image.hpp"

namespace midview {

/// A point-spread function in host memory. Its weights sum to 1, and its centre is the pixel (width / 2, height / 2).
using PointSpread = Image<float>;

inline constexpr int kMaxPsfSide = 513;
inline constexpr double kMaxGaussianSigma = 64;
inline constexpr double kMaxDiscRadius = 255;

PointSpread gaussian_psf(double sigma);
/// Returns the PSF of a defocused lens: a disc with an anti-aliased rim.
PointSpread disc_psf(double radius);
/// Returns the PSF that a picture of one light point on black shows. Throws an Error if the picture is all black.
PointSpread psf_from_picture(ImageView<const Rgb> picture);

/// Returns the standard deviation of the noise in grey levels. It is measured at the highest frequencies, where a
/// blurred picture holds only noise.
float estimate_noise(ImageView<const Rgb> picture);

/// Returns the deblurred picture. Input and result lie in host memory. A larger `noise` gives a smoother result.
Image<Rgb> deblur(const Device& device, ImageView<const Rgb> picture, const PointSpread& psf, float noise);

}  // namespace midview
