// From disparity to metres: depth maps and point clouds. All pixels are in host memory.
#pragma once

#include <string>

#include "rig/calibration/calibration.hpp"
#include "rig/rig.hpp"

namespace midview {

/// The camera of the frame that the rig last corrected. Throws a UsageError if it has no calibration, and gives notice
/// if the baseline's unit had to be assumed, so call it once.
RectifiedCamera metric_camera(const Rig& rig);

/// Metres along the left camera's axis, for a map of the whole frame. Infinite where the disparity is unknown or
/// places the point beyond the horizon.
Image<float> metric_depth(ImageView<const Disparity> map, const RectifiedCamera& camera);

/// The bytes of a binary PLY file with a vertex for each finite depth, in metres: x to the right, y down, z forward.
/// `colour` is the corrected left eye, of the same size.
std::string point_cloud_ply(ImageView<const float> depth, ImageView<const Rgba> colour, const RectifiedCamera& camera);

}  // namespace midview
