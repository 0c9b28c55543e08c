// SIFT-style descriptors at one scale: 4x4 histograms of 8 gradient directions, turned to the corner's own direction.
#pragma once

#include "core/camera.hpp"
#include "vision/features/byte_vector.hpp"
#include "vision/features/gradients.hpp"
#include "vision/features/list.hpp"

namespace midview {

/// The roots of the bins' shares, so that neither gain nor one strong edge rules a comparison.
using Descriptor = ByteVector<128>;

/// `descriptors` needs room for the list's capacity.
void describe(const Device& device, ImageView<const Gradient> gradients, ListView<const Point> corners,
              Descriptor* descriptors);

}  // namespace midview
