// One still file to pixels.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "media/input_file.hpp"
#include "media/packing.hpp"

namespace cv {
class Mat;
}

namespace midview {

struct DecodedStill {
    std::vector<Image<Rgb>> views;  ///< Two, left first, for a stereo MPO; otherwise one.
    std::optional<Packing> tag = {};
};

/// A second view is looked for only in a file that is to hold both eyes.
DecodedStill decode_still(const std::string& path, PictureBounds bounds);

/// Decodes JPEG or PNG bytes with OpenCV's `flags`, once they prove whole and within the limit.
cv::Mat decode_checked(const std::string& path, std::string_view bytes, PictureBounds bounds, int flags);

/// From OpenCV's blue, green, red.
void copy_from_bgr(const cv::Mat& bgr, Image<Rgb>& rgb);

}  // namespace midview
