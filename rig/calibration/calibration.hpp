// Reads a stereo calibration, and scales it to the pictures that it will rectify.
#pragma once

#include <string>
#include <vector>

#include "rig/remap.hpp"

namespace midview {

/// The pinhole camera of the rectified left eye, in pixels. Depth is baseline * focal.x / (disparity +
/// disparity_offset).
struct RectifiedCamera {
    Point focal;
    Point centre;
    float disparity_offset = 0;  ///< The right eye's principal point minus the left's, in x.
    float baseline = 0;          ///< The distance between the cameras, in metres.
    bool unit_stated = true;     ///< False if the file gives no unit, which was then inferred from the magnitude.
};

struct Calibration {
    /// The rectification maps. Both are the identity for pictures that are already rectified.
    EyeMap left;
    EyeMap right;
    RectifiedCamera camera;

    bool rectifies() const { return left != EyeMap{} || right != EyeMap{}; }
};

/// Reads one file, or the two files of an OpenCV or ROS calibration in either order. The format is detected from the
/// content. A calibration for another size than `eye` is scaled, with a notice, if the aspect ratios agree. Otherwise,
/// and for any fault in a file, this throws an Error.
Calibration read_calibration(const std::vector<std::string>& paths, Size eye);

/// Reads the lens from a single camera's OpenCV or ROS file, or the left lens from a stereo calibration, and scales it
/// as read_calibration() does. A calibration of rectified pictures gives the identity.
Lens read_lens(const std::vector<std::string>& paths, Size picture);

}  // namespace midview
