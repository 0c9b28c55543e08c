// A stereo calibration, fitted to the size of the pictures that it is to correct.
#pragma once

#include <string>
#include <vector>

#include "rig/resample.hpp"

namespace midview {

/// The left eye's camera once rectified. Depth is baseline * focal.x / (disparity + disparity_offset).
struct RectifiedCamera {
    Point focal;
    Point centre;
    float disparity_offset = 0;  ///< The right eye's centre less the left's.
    float baseline = 0;          ///< In metres.
    bool unit_stated = true;     ///< If not, the baseline's unit was taken from its magnitude.
};

struct Calibration {
    /// Both are the identity for pictures that are already rectified.
    EyeMap left;
    EyeMap right;
    RectifiedCamera camera;

    bool rectifies() const { return left != EyeMap{} || right != EyeMap{}; }
};

/// Reads one file, or the two that OpenCV and ROS split a calibration over, in either order. Tells formats apart by
/// their content. One for another size is scaled, with a notice, if its aspect is the eye's; otherwise this throws.
Calibration read_calibration(const std::vector<std::string>& paths, Size eye);

/// The lens of a single camera's file from OpenCV or ROS, or the left one of a stereo calibration, scaled likewise.
/// Pictures that are already rectified have the identity.
Lens read_lens(const std::vector<std::string>& paths, Size picture);

}  // namespace midview
