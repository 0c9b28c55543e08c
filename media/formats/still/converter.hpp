// Turns stored pictures into what the pipeline takes: upright, opaque RGB of 8 bits.
#pragma once

#include <opencv2/core.hpp>

#include <optional>
#include <string>

#include "media/formats/still/codecs.hpp"

namespace midview {

/// Applies one of TIFF's eight orientations to a picture whose pixels are of type T.
template <class T>
Image<T> upright(const cv::Mat& picture, int orientation) {
    const bool transposed = orientation >= 5 && orientation <= 8;
    Image<T> result(transposed ? Size{picture.rows, picture.cols} : Size{picture.cols, picture.rows});
    cv::Mat pixels(result.height(), result.width(), picture.type(), result.data());
    transposed ? cv::transpose(picture, pixels) : picture.copyTo(pixels);
    constexpr int kFlipCodes[] = {0, 1, -1, 0};  // Not used, left and right, both ways, top and bottom.
    const int flip = orientation >= 1 && orientation <= 8 ? (orientation - 1) % 4 : 0;
    if (flip != 0) cv::flip(pixels, pixels, kFlipCodes[flip]);
    return result;
}

/// Converts all pictures of one source, so that its eyes and frames get one colour space and one scale of brightness.
class StillConverter {
public:
    /// If `keep_profile` is set, the first picture's colour space is kept where 8-bit RGB can hold it. Otherwise all
    /// colours become sRGB. `sample_bits` says how many low bits of a raw 16-bit word are used, or is 0 to detect that.
    explicit StillConverter(bool keep_profile = false, int sample_bits = 0)
        : keep_profile_(keep_profile), stated_bits_(sample_bits) {}

    /// Takes a picture into account without converting it. Doing so for both eyes before either is converted keeps a
    /// darker eye from being taken for one of fewer bits.
    void examine(const std::string& path, const StoredPicture& picture);
    Image<Rgb> convert(const std::string& path, const StoredPicture& picture);

    /// Returns the ICC profile of the converted pictures, which is empty for plain sRGB. It is valid after examine().
    const std::string& profile() const { return profile_.value(); }

private:
    bool keep_profile_;
    int stated_bits_;
    int detected_bits_ = 0;
    std::optional<std::string> profile_;

    // Each notice is given once for a source.
    int reported_bits_ = 16;
    bool reported_alpha_ = false;
    bool reported_hdr_ = false;
    bool reported_profile_ = false;
};

}  // namespace midview
