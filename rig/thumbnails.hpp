// Thumbnails: the pyramid level on which the rig measures, so that its cost does not grow with the picture.
#pragma once

#include <algorithm>
#include <cmath>

#include "vision/imgproc/imgproc.hpp"

namespace midview {

inline constexpr int kMaxThumbnailSide = 1024;

/// Returns the smallest factor that leaves about as many pixels as 480x270.
inline int thumbnail_factor(Size eye) {
    constexpr double kMostPixels = 140'000;
    const int for_area = int(std::ceil(std::sqrt(double(eye.area()) / kMostPixels)));
    return std::max({1, for_area, ceil_div(std::max(eye.width, eye.height), kMaxThumbnailSide)});
}

/// Returns a level of the frame's pyramid, without a last row or column that the eyes only partly cover.
inline StereoLevel thumbnails_of(const Device& device, Frame& frame, int factor, const PyramidBuilder& pyramid) {
    const StereoLevel level = pyramid.level(device, frame, factor, Filter::tent);
    const Size eye = frame.pair().size();
    const Rect covered{0, 0, eye.width / factor, eye.height / factor};
    return {factor, level.colour.crop(covered), level.grey.crop(covered)};
}

}  // namespace midview
