// Evens out exposure and white balance between photographs.
#pragma once

#include "core/readback.hpp"
#include "vision/stitch/bundle.hpp"
#include "vision/stitch/shot.hpp"

namespace midview::stitching {

/// For red, green and blue.
using Gain = std::array<float, 3>;

/// The sums of one part of an overlap in both photographs.
struct BlockSums {
    int first[3];
    int second[3];
};

/// One for each shot, under which the overlaps agree; their product is 1. Waits for the device.
std::vector<Gain> match_exposures(const Device& device, std::span<const Shot> shots, const Bundle& bundle,
                                  Readback<BlockSums>& room);

}  // namespace midview::stitching
