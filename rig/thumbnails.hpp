// The small copies of the eyes that every measurement is made on, so that its cost does not grow with the picture.
#pragma once

#include "core/stereo.hpp"

namespace midview {

struct Thumbnails {
    StereoPair colour;
    GreyPair grey;
    int factor = 1;  ///< How many times smaller each side is.
};

inline constexpr int kMaxThumbnailSide = 1024;
/// A larger one would overflow the filter's sums.
inline constexpr int kMaxThumbnailFactor = 32;

/// The least that leaves about as many pixels as 480x270.
int thumbnail_factor(Size eye);

class ThumbnailMaker {
public:
    /// The result lasts until the next call.
    Thumbnails shrink(const Device& device, const StereoPair& eyes, int factor);

private:
    Image<Rgba> colour_[2];
    Image<Grey> grey_[2];
};

}  // namespace midview
