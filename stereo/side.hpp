// The eye that a map belongs to.
#pragma once

#include "core/stereo.hpp"

namespace midview {

enum class Side { left, right };

inline constexpr Side kSides[] = {Side::left, Side::right};

MIDVIEW_HD constexpr Side opposite(Side side) {
    return side == Side::left ? Side::right : Side::left;
}

/// The column of the other eye that shows what this eye's column x does, given its disparity in sixteenths.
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
