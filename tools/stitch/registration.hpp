// Works out which photographs overlap, and where each was pointed.
#pragma once

#include "tools/stitch/bundle.hpp"
#include "tools/stitch/overlap_finder.hpp"

namespace midview::stitching {

struct Registration {
    /// The largest group that hangs together. The first is its middle, and each later one overlaps an earlier one.
    std::vector<int> photographs;
    Bundle bundle;
};

/// Throws an Error if no two overlap. A distortion that is found goes into the shots' optics.
Registration register_shots(const Device& device, std::span<Shot> shots, OverlapFinder& finder, bool find_distortion);

}  // namespace midview::stitching
