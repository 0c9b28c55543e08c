// The fine half of coarse-to-fine matching: joint bilateral upsampling of finished maps to twice their size.
#pragma once

#include "core/frame.hpp"

namespace midview {

/// Gives the eyes of `fine` their maps, from those of `coarse`, which is the next level of the same pyramid. `grey` is
/// the fine level in grey. Depth edges follow the fine picture's edges, and trusted pixels are matched again within
/// half a pixel of where the coarse map puts them.
void upsample_maps(const Device& device, const Frame& coarse, const GreyPair& grey, DepthPool& pool, Frame& fine);

}  // namespace midview
