// Everything that is known about one frame, and all that drawing it takes.
#pragma once

#include <cstdint>

#include "core/stereo.hpp"

namespace midview {

struct Scene {
    StereoPair pair;  ///< Corrected, and cropped to the content.
    Size frame;       ///< An eye with its black bars: the size of a view.
    Rect content;     ///< Where the pair lies in that frame.
    DisparityRange range;

    /// Each eye's map, unless the match was made in the new view.
    DisparityPair disparity;
    /// Otherwise the map in the frame of the view at the drawn position, as the classic chain makes it.
    ImageView<const Disparity> view_disparity;

    double time = 0;  ///< Seconds from the source's start.
    bool starts_shot = true;
    /// Changes whenever any of the above does, so that a renderer can keep what it derived from them.
    std::uint64_t revision = 0;
};

}  // namespace midview
