// What a camera array adds to the views that its pairs have painted.
#pragma once

#include <span>

#include "render/synthesizer.hpp"

namespace midview {

/// Returns a part's painted views with the colours of the cameras beyond its eyes blended in, wherever those agree.
/// That averages the cameras' noise. The neighbours fade out towards each eye, and views that are shrunk do without.
SharedImage<Rgba> blend_neighbours(const Device& device, const Drawing& part, ImagePool<Rgba>& pool);

/// One view as one pair of cameras has painted it.
struct ViewShare {
    ImageView<const Rgba> window;
    float weight = 0;
};

/// A view is blended from at most two pairs on each of two rows of cameras.
inline constexpr int kMostViewShares = 4;

/// Blends the shares into `window`. A share counts for less where its mask marks an occlusion.
void blend_view(const Device& device, std::span<const ViewShare> shares, ImageView<Rgba> window);

}  // namespace midview
