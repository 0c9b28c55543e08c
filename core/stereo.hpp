// Disparity, confidence, and pairs of images with one for each eye.
#pragma once

#include <cstdint>

#include "core/colour.hpp"
#include "core/image.hpp"

namespace midview {

/// A disparity is x_left - x_right in sixteenths of a pixel, in the map of any view. Larger is nearer.
using Disparity = std::int16_t;

inline constexpr int kSubpixelBits = 4;
inline constexpr int kSubpixels = 1 << kSubpixelBits;
/// Marks a pixel without a disparity. The value is lower than every real disparity.
inline constexpr Disparity kUnknownDisparity = INT16_MIN;

/// The largest magnitude of a disparity in pixels, and the most that one range may hold.
inline constexpr int kMaxDisparity = 2047;
inline constexpr int kMaxDisparityCount = 1024;

/// Rounds a disparity to whole pixels, and halves upwards.
MIDVIEW_HD constexpr int whole_pixels(int disparity) {
    return (disparity + kSubpixels / 2) >> kSubpixelBits;
}

/// A range of disparities in whole pixels, with both ends included.
struct DisparityRange {
    int min = 0;
    int max = 0;

    MIDVIEW_HD constexpr int count() const { return max - min + 1; }
    bool operator==(const DisparityRange&) const = default;
};

/// Views of one image for each eye, both of one size.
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

/// A confidence runs from 0, where a disparity was only filled in from its neighbours, to 255, where both eyes clearly
/// agree on it.
using Confidence = std::uint8_t;

/// Views of a dense map for each eye. The left pixel x corresponds to the right pixel x - left(x), and the right pixel
/// x to the left pixel x + right(x).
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

/// The eye that an image or a disparity map belongs to.
enum class Side { left, right };

inline constexpr Side kSides[] = {Side::left, Side::right};

MIDVIEW_HD constexpr Side opposite(Side side) {
    return side == Side::left ? Side::right : Side::left;
}

/// Returns the column of the other eye that corresponds to this eye's column x at a disparity in sixteenths.
MIDVIEW_HD constexpr int other_column(Side side, int x, int disparity) {
    return side == Side::left ? x - whole_pixels(disparity) : x + whole_pixels(disparity);
}

template <class T>
ImageView<const T> eye_of(const EyePair<T>& pair, Side side) {
    return side == Side::left ? pair.left : pair.right;
}

/// Owns an image for each eye.
template <class T>
class EyeImages {
public:
    void resize(const Device& device, Size size) {
        for (Image<T>& image : images_) image.resize(device, size);
    }
    ImageView<T> operator[](Side side) { return images_[int(side)]; }
    EyePair<T> pair() const { return {images_[0], images_[1]}; }

private:
    Image<T> images_[2];
};

}  // namespace midview
