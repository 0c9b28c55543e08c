// The demo's pictures.
#pragma once

#include "media/demo/paint.hpp"

namespace midview::demo {

// Scenery runs on to either side, so its boxes have no width. Its unit is the frame's height, and its origin the
// middle of the top edge.

inline constexpr float kHorizon = 0.56f;
inline constexpr float kShore = 0.62f;
inline constexpr float kTerraceEdge = 0.80f;

Artwork sky();
Artwork mountains();
Artwork forest();
Artwork lake();
Artwork terrace();
Artwork railing();
Artwork bunting();

// Props are about one unit in radius or height.

struct Livery {
    std::uint32_t first = 0;
    std::uint32_t second = 0;
    std::uint32_t third = 0;
    float zigzag = 0;  ///< The height of the bands' teeth; with none, the gores alternate instead.
};

/// The origin is the centre of the envelope.
Artwork balloon(Livery livery);
/// The origin is the centre.
Artwork ball();
Artwork shadow();
/// The origin is the middle of the foot.
Artwork sailing_boat();
Artwork potted_palm();
Artwork lamp_post();

}  // namespace midview::demo
