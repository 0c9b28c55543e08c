// What a camera array adds to the views that its pairs have painted.
#pragma once

#include "render/synthesizer.hpp"

namespace midview {

/// Returns a part's painted views with the colours of the cameras beyond its eyes blended in, wherever those agree.
/// That averages the cameras' noise. The neighbours fade out towards each eye, and views that are shrunk do without.
SharedImage<Rgba> blend_neighbours(const Device& device, const Drawing& part, ImagePool<Rgba>& pool);

}  // namespace midview
