// Reads a calibration file in two steps: its syntax into named fields (file_syntax.cpp), then the fields of OpenCV,
// ROS, Kalibr, KITTI, Middlebury or ZED into camera parameters (file_formats.cpp).
#pragma once

#include <opencv2/core.hpp>

#include <array>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "rig/remap.hpp"

namespace midview {

/// Names and values are truncated to this length, which no valid value comes near.
inline constexpr std::size_t kMaxEntryLength = 2048;

struct CalibrationEntry {
    /// A value in an INI section or under one of Kalibr's cameras is named `section.name`, and a matrix has its node's
    /// name. Bare rows are named `row0`, `row1` and so on.
    std::string name;
    std::string text;  ///< The value as text. A list or matrix gives its items in order.
    int line = 0;      ///< The line in the file, counted from 1.
};

/// The entries of a calibration file, looked up by their lower-case names and validated on access. Every failure is an
/// Error that names the file and, unless the value is missing, the line.
class CalibrationFields {
public:
    explicit CalibrationFields(const std::string& path);

    /// Adds the fields of another file.
    void merge(const CalibrationFields& other);

    bool has(const std::string& name) const { return values_.contains(name); }
    /// Returns the first of `names` that the file has, or the first of all if it has none.
    std::string any_of(std::initializer_list<const char*> names) const;

    const std::string& text(const std::string& name) const;
    /// Parses a value as numbers. Throws unless all are finite and their count is one of `counts`.
    std::vector<double> numbers(const std::string& name, std::initializer_list<std::size_t> counts) const;
    double number(const std::string& name) const { return numbers(name, {1}).front(); }
    double number_or(const std::string& name, double absent) const { return has(name) ? number(name) : absent; }

    /// Returns the name of the file or files, for messages.
    const std::string& origin() const { return origin_; }
    /// Returns the start of a message about a value, such as "rig.yml, line 7: `D1`".
    std::string cite(const std::string& name) const;

private:
    struct Value {
        std::string path;
        CalibrationEntry entry;
        /// The place of a duplicate with another value. A conflict is an error only if the value is read.
        std::optional<std::string> conflict_at;
    };

    void add(const Value& value);
    const Value& find(const std::string& name) const;

    std::string origin_;
    std::map<std::string, Value> values_;
};

/// The `midview_format` of the files that calibrate() makes.
inline constexpr int kCalibrationFormat = 1;

struct Intrinsics {
    cv::Matx33d matrix;
    cv::Matx<double, 8, 1> distortion;           ///< The coefficients, in the order of OpenCV and of Distortion.
    std::optional<FisheyeDistortion> fisheye{};  ///< If this is set, `distortion` is zero.
};

/// The rigid transform from the left camera's coordinates to the right's.
struct Extrinsics {
    cv::Matx33d rotation;
    cv::Vec3d translation;
};

/// A stereo calibration at the size that its file states. Each array has the left camera first. A calibration with
/// lenses has either a pose, or rotations and projections. One without lenses describes rectified pictures, and has
/// only projections.
struct StereoParameters {
    std::optional<Size> size;
    std::optional<std::array<Intrinsics, 2>> lenses;
    std::optional<Extrinsics> pose;
    std::array<cv::Matx33d, 2> rotations;  ///< The rectifying rotation of each camera.
    std::array<cv::Matx34d, 2> projections;
    std::optional<double> metres_per_unit;
};

/// Recognises the format by its fields' names. `eye` selects a ZED's mode, and KITTI's raw or rectified form.
StereoParameters read_stereo_parameters(const std::vector<CalibrationFields>& files, Size eye);

struct MonoParameters {
    std::optional<Size> size;
    Intrinsics lens;
};

/// Returns the parameters of a single camera's file, or nothing for any other file.
std::optional<MonoParameters> read_mono_parameters(const CalibrationFields& file);

/// Computes the rotations and projections from the pose, zoomed so that pictures of `size` have no empty borders.
void rectify(StereoParameters& rig, Size size);

}  // namespace midview
