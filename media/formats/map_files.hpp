// Disparity maps as PFM and as KITTI's 16-bit PNG. All pixels are in host memory.
#pragma once

#include <string>
#include <string_view>

#include "core/image.hpp"
#include "core/stereo.hpp"

namespace midview {

/// Either format, told by its content. NaN, infinity and KITTI's 0 become kUnknownDisparity.
Image<Disparity> read_disparity(const std::string& path);

/// KITTI for a .png, else PFM; whole or not at all. A map that a KITTI PNG cannot hold is refused.
void write_disparity(const std::string& path, ImageView<const Disparity> map);

/// The first channel, top row first. Of the header's scale only the sign counts. `name` is for messages.
Image<float> parse_pfm(const std::string& name, std::string_view bytes);
void write_pfm(const std::string& path, ImageView<const float> values);

/// From dark blue at the range's minimum to dark red at its maximum; black where unknown.
void colour_disparity(ImageView<const Disparity> map, DisparityRange range, ImageView<Rgb> picture);

/// In pixels, from a pixel of the first picture to its place in the second.
struct FlowVector {
    float x, y;
};

/// Whether the extension is .flo.
bool is_flow_name(const std::string& path);

/// From host memory, whole or not at all.
void write_flow(const std::string& path, ImageView<const FlowVector> flow);

}  // namespace midview
