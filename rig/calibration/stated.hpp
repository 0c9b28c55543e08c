// A calibration as its file states it, before it is fitted to the pictures.
#pragma once

#include <array>
#include <opencv2/core.hpp>
#include <optional>

#include "core/geometry.hpp"
#include "rig/calibration/fields.hpp"

namespace midview {

/// The `midview_format` of the files that calibrate() makes.
inline constexpr int kCalibrationFormat = 1;

struct StatedLens {
    cv::Matx33d matrix;
    cv::Matx<double, 8, 1> distortion;  ///< In the order of Distortion.
};

/// Takes a point from the left camera's coordinates to the right's.
struct Pose {
    cv::Matx33d rotation;
    cv::Vec3d translation;
};

/// Each array has the left camera first. A rig with lenses has a pose, or else rotations and projections; one
/// without is of rectified pictures, and has only projections.
struct StatedRig {
    std::optional<Size> size;
    std::optional<std::array<StatedLens, 2>> lenses;
    std::optional<Pose> pose;
    std::array<cv::Matx33d, 2> rotations;  ///< From a camera's coordinates to its rectified ones.
    std::array<cv::Matx34d, 2> projections;
    std::optional<double> metres_per_unit;
};

/// Recognises the format by its names. `eye` picks among a ZED's modes, and between KITTI's raw and rectified forms.
StatedRig interpret(const std::vector<Fields>& files, Size eye);

struct StatedCamera {
    std::optional<Size> size;
    StatedLens lens;
};

/// Empty unless the file is that of a single camera.
std::optional<StatedCamera> interpret_camera(const Fields& file);

/// Works out the rotations and projections from the pose, for pictures of `size` that are to have no empty borders.
void rectify(StatedRig& rig, Size size);

}  // namespace midview
