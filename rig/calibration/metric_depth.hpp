// From disparity to metres: depth maps and point clouds. All pixels are in host memory.
#pragma once

#include <string>

#include "rig/calibration/calibration.hpp"

namespace midview {

/// Returns the calibration's camera, and throws a UsageError if `calibration` is null. Each call gives a notice if the
/// baseline's unit had to be assumed.
RectifiedCamera metric_camera(const Calibration* calibration);

/// Returns the metres along the left camera's axis, for a map of the whole frame. A depth is infinite where the
/// disparity is unknown or places the point beyond the horizon.
Image<float> metric_depth(ImageView<const Disparity> map, const RectifiedCamera& camera);

/// Returns the bytes of a binary PLY file with a vertex for each finite depth, in metres: x to the right, y down, z
/// forward. `colour` is the corrected left eye, of the same size.
std::string point_cloud_ply(ImageView<const float> depth, ImageView<const Rgba> colour, const RectifiedCamera& camera);

}  // namespace midview
