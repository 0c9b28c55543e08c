// Encodes the two kinds of JPEG file that are made for stereo pairs. stereo_tags.hpp reads them.
#pragma once

#include "media/formats/still/codecs.hpp"

namespace midview {

/// Encodes an MPO (CIPA DC-007): a JPEG of each eye, the left one first. `eyes` holds them side by side in that order.
std::string encode_mpo(const PictureToWrite& eyes);

/// Encodes a JPS: one JPEG with the right eye in its left half, and a descriptor that says so. `eyes` holds the left
/// eye first.
std::string encode_jps(const PictureToWrite& eyes);

/// Returns a side-by-side pair in the other order.
cv::Mat with_halves_exchanged(const cv::Mat& pair);

}  // namespace midview
