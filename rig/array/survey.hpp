// Self-calibration of a camera array, from the feature matches between neighbours.
//
// A point's disparity between two neighbours is their distance times its nearness, plus an offset from how they are
// aimed. So where two such links meet at a camera, a line through the disparities of their common points gives the
// ratio of their distances as its slope, and their relative offset as its intercept.
#pragma once

#include <functional>
#include <string>

#include "core/pool.hpp"
#include "core/stereo.hpp"
#include "rig/array/geometry.hpp"

namespace midview {

struct ArrayPictures {
    Size grid;
    std::vector<std::string> names;
    /// Returns a camera's picture on the device. A transposed one has its rows and columns exchanged.
    std::function<SharedImage<Rgba>(int camera, bool transposed)> picture;
};

/// Measures every camera, and waits for the device. The camera that differs least from the others stays as it is, and
/// so does any whose error is harmless. Throws an Error that names a camera which is out of order.
ArrayGeometry survey_array(const Device& device, const ArrayPictures& array, const RigSettings& settings);

/// Returns by how many pixels a map moves a picture: the root mean square over the frame.
float displacement(const Homography& map, Size frame);

}  // namespace midview
