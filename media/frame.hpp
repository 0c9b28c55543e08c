// One moment of a stereo source, as it was decoded.
#pragma once

#include <cstdint>

#include "core/colour.hpp"
#include "core/image.hpp"

namespace midview {

struct StereoFrame {
    /// In the device's staging memory.
    Image<Rgb> left;
    Image<Rgb> right;

    std::int64_t index = 0;   ///< From 0 at the source's start.
    double time = 0;          ///< Seconds from the source's start.
    bool starts_shot = true;  ///< The first frame, or the first after a cut or a seek: nothing earlier applies to it.
};

}  // namespace midview
