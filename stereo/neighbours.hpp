// Multi-baseline stereo: mends an eye's map with its match against the camera on its other side, which sees what the
// other eye cannot.
#pragma once

#include "core/frame.hpp"

namespace midview {

struct NeighbourMatch {
    ImageView<const Rgba> colour;          ///< The neighbour's picture.
    ImageView<const Disparity> disparity;  ///< The eye's raw map against that picture.
    int factor = 1;                        ///< By how much that map is smaller than the picture.
    float baseline = 1;                    ///< The neighbour's distance from the eye, over the other eye's.
};

/// Replaces the maps of one eye. A pixel takes the neighbour's disparity where that explains the pictures clearly
/// better than its own does.
void consult_neighbour(const Device& device, Side side, const NeighbourMatch& neighbour, DepthPool& pool, Frame& frame);

}  // namespace midview
