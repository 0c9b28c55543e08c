// Files of per-pixel values: disparity as PFM or KITTI's 16-bit PNG, and optical flow as Middlebury's .flo. All pixels
// are in host memory, and every file is written atomically.
#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <string_view>

#include "core/image.hpp"
#include "core/stereo.hpp"

namespace cv {
class Mat;
}

namespace midview {

/// Converts a disparity in pixels. NaN and infinity become kUnknownDisparity. Returns nothing past kMaxDisparity.
inline std::optional<Disparity> to_disparity(float pixels) {
    if (!std::isfinite(pixels)) return kUnknownDisparity;
    if (std::abs(pixels) > kMaxDisparity) return std::nullopt;
    return Disparity(std::lround(pixels * kSubpixels));
}

/// Reads a PFM or a KITTI PNG, detected by its content. NaN, infinity and KITTI's 0 become kUnknownDisparity.
Image<Disparity> read_disparity(const std::string& path);

/// Reads a depth map's values as they are stored, from a PFM or a grey still. Throws an Error for one in false colours.
Image<float> read_depth_values(const std::string& path);
/// Returns the same for decoded samples, which are turned by a TIFF orientation. `name` is for messages.
Image<float> depth_values_of(const cv::Mat& samples, const std::string& name, int orientation = 1);

/// Writes a KITTI PNG if the extension is .png, and otherwise a PFM. Throws an Error if more than 1 % of the values lie
/// outside what a KITTI PNG can hold.
void write_disparity(const std::string& path, ImageView<const Disparity> map);

/// Returns a PFM's first channel, top row first. Only the sign of the header's scale is used. `name` is for messages.
Image<float> parse_pfm(const std::string& name, std::string_view bytes);
void write_pfm(const std::string& path, ImageView<const float> values);

/// Draws a map in the Turbo colour map, from dark blue at `range.min` to dark red at `range.max`. Unknown is black.
void colour_disparity(ImageView<const Disparity> map, DisparityRange range, ImageView<Rgb> picture);

/// The displacement, in pixels, from a pixel of the first picture to its position in the second.
struct FlowVector {
    float x, y;
};

/// Returns whether the path's extension is .flo.
bool is_flow_name(const std::string& path);

void write_flow(const std::string& path, ImageView<const FlowVector> flow);

}  // namespace midview
