// What decoders do not tell of a JPEG or PNG file: its size before any allocation, whether it is whole, and its stereo
// segments. The parsers take any bytes.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "media/formats/packing.hpp"
#include "media/read/input_file.hpp"

namespace cv {
class Mat;
}

namespace midview {

struct StillStructure {
    Size size;  ///< From the frame header, never from Exif.
    bool whole = false;
    std::optional<Packing> packing;  ///< From a JPS descriptor.

    /// An entry of a multi-picture (MPO) index.
    struct Part {
        enum class Kind { stereo_view, unspecified, other };
        Kind kind;
        std::string_view bytes;  ///< From its start to the end of the file.
    };
    std::vector<Part> parts;
};

/// Empty if the bytes are neither JPEG nor PNG.
std::optional<StillStructure> parse_still_structure(std::string_view bytes);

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
