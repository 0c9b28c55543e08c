// Where the demo's artwork stands, and how it moves.
#pragma once

#include <vector>

#include "media/demo/layer.hpp"

namespace midview::demo {

/// The camera's slow travel from side to side, in frame heights at the nearest point.
inline constexpr Swing kDolly{0.05, 19};

/// Paints the layers for a frame of that size, from the back to the front.
std::vector<Layer> stage_layers(Size frame, DisparityRange range);

}  // namespace midview::demo
