// From a subject's mask to the subject on a transparent ground.
#pragma once

#include "core/colour.hpp"
#include "core/image.hpp"

namespace midview {

/// For views of one size in host memory. Alpha falls off over the subject's outermost pixels, which hold some of the
/// background's colour, and the rest becomes transparent black.
void apply_mask(ImageView<const Grey> mask, ImageView<Rgba> picture);

}  // namespace midview
