// What the stages hand to each other. All views are in the device's memory and last until their maker's next frame.
#pragma once

#include <cstdint>

#include "core/colour.hpp"
#include "core/image.hpp"

namespace midview {

/// x_left - x_right in sixteenths of a pixel, in whichever view's map it stands. Larger is nearer.
using Disparity = std::int16_t;

inline constexpr int kSubpixelBits = 4;
inline constexpr int kSubpixels = 1 << kSubpixelBits;
/// Lower than every real disparity.
inline constexpr Disparity kUnknownDisparity = INT16_MIN;

/// The largest magnitude of a disparity in pixels, and the most that one range may hold.
inline constexpr int kMaxDisparity = 2047;
inline constexpr int kMaxDisparityCount = 1024;

/// To the nearest pixel, halves upwards.
MIDVIEW_HD constexpr int whole_pixels(int disparity) {
    return (disparity + kSubpixels / 2) >> kSubpixelBits;
}

/// Whole pixels, both ends included.
struct DisparityRange {
    int min = 0;
    int max = 0;

    MIDVIEW_HD constexpr int count() const { return max - min + 1; }
    bool operator==(const DisparityRange&) const = default;
};

/// Two images of one size.
template <class T>
struct EyePair {
    ImageView<const T> left;
    ImageView<const T> right;

    MIDVIEW_HD Size size() const { return left.size(); }
    MIDVIEW_HD bool empty() const { return left.empty(); }
    EyePair crop(Rect part) const { return {left.crop(part), right.crop(part)}; }
};

using StereoPair = EyePair<Rgba>;
using GreyPair = EyePair<Grey>;

/// 0 where a disparity was only filled in from its neighbours, up to 255 where both eyes clearly agree on it.
using Confidence = std::uint8_t;

/// A dense map for each eye: the left pixel x shows what the right pixel x - left(x) does, and the right pixel x what
/// the left pixel x + right(x) does.
struct DisparityPair {
    ImageView<const Disparity> left;
    ImageView<const Disparity> right;
    EyePair<Confidence> confidence;
};

/// How two eyes share one picture, as far as its content tells.
enum class Arrangement {
    undecided,  ///< Too blank to tell.
    flat,       ///< An ordinary 2D picture.
    side_by_side,
    top_bottom,
};

}  // namespace midview
