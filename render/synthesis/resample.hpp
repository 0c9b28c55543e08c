// Brings the eyes and their maps to the form in which views are drawn from them.
#pragma once

#include "core/stereo.hpp"

namespace midview {

/// Doubles the width: even columns are the eye's own, and odd ones lie between them, by a Lanczos window of eight taps.
void double_width(const Device& device, ImageView<const Rgba> eye, ImageView<Rgba> doubled);

/// To any size, with a tent filter that widens when it shrinks.
void rescale(const Device& device, ImageView<const Rgba> from, ImageView<Rgba> to);
/// Takes the nearest pixel, since a mean of two surfaces is neither, and scales disparities with the width.
void rescale(const Device& device, ImageView<const Disparity> from, ImageView<Disparity> to);
void rescale(const Device& device, ImageView<const Confidence> from, ImageView<Confidence> to);

}  // namespace midview
