// Decodes still files, after parsing their headers so that oversized and truncated files are refused first.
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

/// What decoders do not report about a JPEG or PNG file: its size before any allocation, whether it is complete, and
/// its stereo segments.
struct StillStructure {
    Size size;  ///< The size in the frame header. Exif sizes are ignored.
    bool whole = false;
    std::optional<Packing> packing;  ///< The packing that a JPS descriptor declares.

    /// An entry of a multi-picture (MPO) index.
    struct Part {
        enum class Kind { stereo_view, unspecified, other };
        Kind kind;
        std::string_view bytes;  ///< The bytes from the picture's start to the end of the file.
    };
    std::vector<Part> parts;
};

/// Parses the structure of a JPEG or PNG file, and returns nothing for other formats. It is safe on arbitrary bytes.
std::optional<StillStructure> parse_still_structure(std::string_view bytes);

struct DecodedStill {
    std::vector<Image<Rgb>> views;  ///< A stereo MPO has two views, left first. Any other file has one.
    std::optional<Packing> tag = {};
};

/// Reads and decodes a still file. It looks for an MPO's second view only if `bounds.both_eyes` is set.
DecodedStill decode_still(const std::string& path, PictureBounds bounds);

/// Decodes JPEG or PNG bytes with OpenCV's imdecode `flags`. Throws an Error if they are truncated or exceed `bounds`.
cv::Mat decode_checked(const std::string& path, std::string_view bytes, PictureBounds bounds, int flags);

/// Converts an 8-bit BGR matrix into `rgb`, which is resized in host memory.
void copy_from_bgr(const cv::Mat& bgr, Image<Rgb>& rgb);

}  // namespace midview
