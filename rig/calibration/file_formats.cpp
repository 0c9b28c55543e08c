// Maps the fields of each calibration format to camera parameters.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <opencv2/calib3d.hpp>

#include "core/error.hpp"
#include "core/log.hpp"
#include "core/text.hpp"
#include "rig/calibration/file_formats.hpp"

namespace midview {
namespace {

constexpr double kMillimetre = 0.001;

template <int kRows, int kColumns>
cv::Matx<double, kRows, kColumns> matrix(const CalibrationFields& file, const std::string& name) {
    return cv::Matx<double, kRows, kColumns>(file.numbers(name, {kRows * kColumns}).data());
}

void require_rotation(const CalibrationFields& file, const std::string& name, const cv::Matx33d& turn) {
    if (cv::norm(turn * turn.t() - cv::Matx33d::eye()) > 0.01) {
        throw Error("{} is not a rotation; check its numbers", file.cite(name));
    }
}

/// Reads a rotation that is given as a matrix or as a Rodrigues vector.
cv::Matx33d rotation(const CalibrationFields& file, const std::string& name) {
    const std::vector<double> numbers = file.numbers(name, {9, 3});
    cv::Matx33d turn;
    if (numbers.size() == 3) {
        cv::Rodrigues(numbers, turn);
    } else {
        turn = cv::Matx33d(numbers.data());
    }
    require_rotation(file, name, turn);
    return turn;
}

int picture_side(const CalibrationFields& file, const std::string& name, double side) {
    constexpr double kLongestSide = 1e5;
    if (side < 1 || side > kLongestSide || side != std::floor(side)) {
        throw Error("{} holds {}, which is not a picture's side in whole pixels", file.cite(name), side);
    }
    return int(side);
}

Size picture_size(const CalibrationFields& file, const std::string& name) {
    const std::vector<double> sides = file.numbers(name, {2});
    return {picture_side(file, name, sides[0]), picture_side(file, name, sides[1])};
}

std::optional<Size> optional_size(const CalibrationFields& file) {
    const std::string width = file.any_of({"image_width", "width", "imagewidth"});
    const std::string height = file.any_of({"image_height", "height", "imageheight"});
    if (file.has(width) || file.has(height)) {
        return Size{picture_side(file, width, file.number(width)), picture_side(file, height, file.number(height))};
    }
    const std::string both = file.any_of({"image_size", "imagesize", "size"});
    return file.has(both) ? std::optional(picture_size(file, both)) : std::nullopt;
}

Intrinsics fisheye_lens(const cv::Matx33d& camera, cv::Vec4f k) {
    return {camera, {}, FisheyeDistortion{k[0], k[1], k[2], k[3]}};
}

/// Reads a camera's distortion, whose model is named in the field `model_name` or else is OpenCV's.
Intrinsics distorted_lens(const CalibrationFields& file, const cv::Matx33d& camera, const std::string& distortion_name,
                          const std::string& model_name) {
    const std::string model = file.has(model_name) ? file.text(model_name) : "radtan";
    if (model == "none") return {camera, {}};
    if (model == "equidistant") return fisheye_lens(camera, cv::Vec4d(file.numbers(distortion_name, {4}).data()));
    if (model != "plumb_bob" && model != "rational_polynomial" && model != "radtan") {
        throw Error(
            "{} is `{:.40}`, and only radial-tangential and equidistant distortion can be removed; calibrate with one "
            "of those",
            file.cite(model_name), model);
    }
    std::vector<double> terms = file.numbers(distortion_name, {5, 4, 8, 12, 14});
    // Several counts are valid, so a list that was split at decimal commas could pass the count check. Its pieces are
    // whole numbers, which no measured coefficient is.
    if (std::any_of(terms.begin(), terms.end(), [](double term) { return term != 0 && term == std::floor(term); })) {
        throw Error("{} holds a whole number; write decimals with a point, not a comma", file.cite(distortion_name));
    }
    terms.resize(14);
    if (std::any_of(terms.begin() + 8, terms.end(), [](double term) { return term != 0; })) {
        throw Error(
            "{} has thin-prism or tilt terms, and only radial and tangential distortion can be removed; "
            "calibrate without them",
            file.cite(distortion_name));
    }
    return {camera, cv::Matx<double, 8, 1>(terms.data())};
}

Intrinsics lens(const CalibrationFields& file, const std::string& matrix_name, const std::string& distortion_name) {
    return distorted_lens(file, matrix<3, 3>(file, matrix_name), distortion_name, "distortion_model");
}

/// OpenCV has no standard field names. These are the names in its stereo sample and in stereoCalibrate's arguments.
std::string opencv_matrix_name(const CalibrationFields& file, int camera) {
    return camera == 0 ? file.any_of({"m1", "k1", "cm1", "cameramatrix1"})
                       : file.any_of({"m2", "k2", "cm2", "cameramatrix2"});
}

StereoParameters from_opencv(const CalibrationFields& file) {
    const bool has_lenses = file.has(opencv_matrix_name(file, 0));
    const bool rectified = file.has("r1") && file.has("r2") && file.has("p1") && file.has("p2");
    if (!has_lenses || !(rectified || file.has("r") || file.has("t"))) {
        throw Error("{}: this is half of an OpenCV calibration, without {}; give --calibration both files",
                    file.origin(), has_lenses ? "the extrinsics (R and T)" : "the intrinsics (M1, D1, M2 and D2)");
    }
    StereoParameters rig;
    rig.size = optional_size(file);
    rig.lenses = {lens(file, opencv_matrix_name(file, 0), file.any_of({"d1", "distcoeffs1"})),
                  lens(file, opencv_matrix_name(file, 1), file.any_of({"d2", "distcoeffs2"}))};
    if (rectified) {
        rig.rotations = {rotation(file, "r1"), rotation(file, "r2")};
        rig.projections = {matrix<3, 4>(file, "p1"), matrix<3, 4>(file, "p2")};
    } else {
        rig.pose = {rotation(file, "r"), cv::Vec3d(file.numbers("t", {3}).data())};
    }
    if (file.has("unit")) {
        const std::map<std::string, double> units{{"m", 1}, {"cm", 0.01}, {"mm", kMillimetre}};
        const auto unit = units.find(lower_case(file.text("unit")));
        if (unit == units.end()) throw Error("{} must be m, cm or mm", file.cite("unit"));
        rig.metres_per_unit = unit->second;
    }
    return rig;
}

StereoParameters from_ros(const std::vector<CalibrationFields>& files) {
    if (files.size() != 2) {
        throw Error("{}: a ROS camera_info file describes one camera; give --calibration the left and the right one",
                    files.front().origin());
    }
    const auto projection = [](const CalibrationFields& file) { return matrix<3, 4>(file, "projection_matrix"); };
    const bool right_first = projection(files[0])(0, 3) < projection(files[1])(0, 3);
    const CalibrationFields& left = files[right_first ? 1 : 0];
    const CalibrationFields& right = files[right_first ? 0 : 1];
    if (optional_size(left) != optional_size(right)) {
        throw Error("{} and {} are for pictures of different sizes", left.origin(), right.origin());
    }
    StereoParameters rig;
    rig.size = optional_size(left);
    rig.lenses = {lens(left, "camera_matrix", "distortion_coefficients"),
                  lens(right, "camera_matrix", "distortion_coefficients")};
    rig.rotations = {rotation(left, "rectification_matrix"), rotation(right, "rectification_matrix")};
    rig.projections = {projection(left), projection(right)};
    rig.metres_per_unit = 1;
    return rig;
}

Intrinsics kalibr_lens(const CalibrationFields& file, const std::string& camera) {
    const std::string model = camera + ".camera_model";
    if (file.has(model) && file.text(model) != "pinhole") {
        throw Error("{} is `{:.40}`, which cannot be rectified; calibrate with pinhole-radtan or pinhole-equi",
                    file.cite(model), file.text(model));
    }
    const std::vector<double> k = file.numbers(camera + ".intrinsics", {4});
    return distorted_lens(file, {k[0], 0, k[2], 0, k[1], k[3], 0, 0, 1}, camera + ".distortion_coeffs",
                          camera + ".distortion_model");
}

/// Returns the transform from cam0's coordinates to cam1's. Some files give it only by way of the inertial sensor.
cv::Matx44d kalibr_pose(const CalibrationFields& file) {
    const auto pose = [&](const std::string& name) {
        const cv::Matx44d transform = matrix<4, 4>(file, name);
        require_rotation(file, name, transform.get_minor<3, 3>(0, 0));
        return transform;
    };
    const std::string name = file.any_of({"cam1.t_cn_cnm1", "cam1.t_cam_imu", "cam1.t_imu_cam"});
    if (name == "cam1.t_cam_imu") return pose(name) * pose("cam0.t_cam_imu").inv();
    if (name == "cam1.t_imu_cam") return pose(name).inv() * pose("cam0.t_imu_cam");
    return pose(name);
}

/// Reads the first two cameras of a chain.
StereoParameters from_kalibr(const CalibrationFields& file) {
    if (!file.has("cam1")) throw Error("{}: this Kalibr chain has one camera, and a pair needs two", file.origin());
    StereoParameters rig;
    rig.size = picture_size(file, "cam0.resolution");
    if (picture_size(file, "cam1.resolution") != rig.size) {
        throw Error("{} differs from cam0's; the two cameras' pictures must be of one size",
                    file.cite("cam1.resolution"));
    }
    rig.lenses = {kalibr_lens(file, "cam0"), kalibr_lens(file, "cam1")};
    cv::Matx44d pose = kalibr_pose(file);
    if (pose(0, 3) > 0) {
        notice("{}: cam1 stands to the left of cam0, so it is taken as the left eye", file.origin());
        std::swap(rig.lenses->front(), rig.lenses->back());
        pose = pose.inv();
    }
    rig.pose = {pose.get_minor<3, 3>(0, 0), {pose(0, 3), pose(1, 3), pose(2, 3)}};
    rig.metres_per_unit = 1;
    return rig;
}

StereoParameters from_projections(const CalibrationFields& file, const std::string& left, const std::string& right) {
    StereoParameters rig;
    rig.projections = {matrix<3, 4>(file, left), matrix<3, 4>(file, right)};
    rig.metres_per_unit = 1;
    return rig;
}

/// Reads KITTI's colour pair, cameras 2 and 3. Once rectified, the grey pair differs only by 1 % of the baseline.
StereoParameters from_kitti_raw(const CalibrationFields& file, Size eye) {
    StereoParameters rig = from_projections(file, "p_rect_02", "p_rect_03");
    rig.size = picture_size(file, "s_rect_02");
    const auto aspect_error = [eye](Size other) {
        return std::abs(double(other.width) / other.height - double(eye.width) / eye.height);
    };
    if (!file.has("s_02") || aspect_error(*rig.size) <= aspect_error(picture_size(file, "s_02"))) return rig;

    rig.size = picture_size(file, "s_02");
    rig.lenses = {lens(file, "k_02", "d_02"), lens(file, "k_03", "d_03")};
    const cv::Matx33d turn = rotation(file, "r_03") * rotation(file, "r_02").t();
    const cv::Matx31d shift = matrix<3, 1>(file, "t_03") - turn * matrix<3, 1>(file, "t_02");
    rig.pose = {turn, cv::Vec3d(shift.val)};
    return rig;
}

StereoParameters from_middlebury(const CalibrationFields& file) {
    const double baseline = file.number("baseline");
    StereoParameters rig;
    rig.size = optional_size(file);
    rig.projections = {matrix<3, 3>(file, "cam0") * cv::Matx34d::eye(),
                       matrix<3, 3>(file, "cam1") * cv::Matx34d(1, 0, 0, -baseline, 0, 1, 0, 0, 0, 0, 1, 0)};
    rig.metres_per_unit = kMillimetre;
    return rig;
}

/// Returns the ZED mode of this size. Modes crop the sensor as well as bin it, so none can be scaled to another.
std::string zed_mode(const CalibrationFields& file, Size eye) {
    constexpr std::pair<const char*, Size> kModes[] = {
        {"4k", {3840, 2160}}, {"2k", {2208, 1242}}, {"fhd1200", {1920, 1200}}, {"fhd", {1920, 1080}},
        {"hd", {1280, 720}},  {"svga", {960, 600}}, {"vga", {672, 376}}};
    std::vector<std::string> sizes;
    for (const auto& [mode, size] : kModes) {
        if (size == eye) return mode;
        if (file.has(fmt::format("left_cam_{}.fx", mode)))
            sizes.push_back(fmt::format("{}x{}", size.width, size.height));
    }
    throw Error("{}: it is for a ZED's eyes of {}, but these are {}x{}; use the footage at the size it was recorded in",
                file.origin(), sizes.empty() ? "no known size" : fmt::format("{}", fmt::join(sizes, " or ")), eye.width,
                eye.height);
}

/// Newer files have a rational model for all modes, under LEFT_DISTO and RIGHT_DISTO. Four radial terms without
/// tangential ones are a fisheye's.
Intrinsics zed_lens(const CalibrationFields& file, const std::string& side, const std::string& mode) {
    const std::string own = fmt::format("{}_cam_{}.", side, mode);
    const cv::Matx33d camera(file.number(own + "fx"), 0, file.number(own + "cx"), 0, file.number(own + "fy"),
                             file.number(own + "cy"), 0, 0, 1);
    const std::string section = file.number_or(side + "_disto.k1", 0) != 0 ? side + "_disto." : own;
    const double k1 = file.number(section + "k1"), k2 = file.number(section + "k2");
    const auto term = [&](const char* key) { return file.number_or(section + key, 0); };
    if (file.has(section + "k4") && !file.has(section + "p1")) {
        return fisheye_lens(camera, cv::Vec4d(k1, k2, term("k3"), term("k4")));
    }
    return {camera, {k1, k2, term("p1"), term("p2"), term("k3"), term("k4"), term("k5"), term("k6")}};
}

StereoParameters from_zed(const CalibrationFields& file, Size eye) {
    const std::string mode = zed_mode(file, eye);
    const auto name = [&](const char* key) { return fmt::format("stereo.{}_{}", key, mode); };
    const auto shift = [&](const char* key) {
        return file.number_or(name(key), file.number_or(fmt::format("stereo.{}", key), 0));
    };
    StereoParameters rig;
    rig.size = eye;
    rig.lenses = {zed_lens(file, "left", mode), zed_lens(file, "right", mode)};
    rig.pose = {{}, {-file.number("stereo.baseline"), shift("ty"), shift("tz")}};
    cv::Rodrigues(cv::Vec3d(file.number(name("rx")), file.number(name("cv")), file.number(name("rz"))),
                  rig.pose->rotation);
    rig.metres_per_unit = kMillimetre;
    return rig;
}

}  // namespace

std::optional<MonoParameters> read_mono_parameters(const CalibrationFields& file) {
    const std::string matrix_name = file.any_of({"camera_matrix", "cameramatrix", "k"});
    if (!file.has(matrix_name)) return std::nullopt;
    const std::string distortion_name = file.any_of({"distortion_coefficients", "dist_coeffs", "distcoeffs", "d"});
    return MonoParameters{optional_size(file), lens(file, matrix_name, distortion_name)};
}

StereoParameters read_stereo_parameters(const std::vector<CalibrationFields>& files, Size eye) {
    if (files.front().has("projection_matrix")) return from_ros(files);
    CalibrationFields all = files.front();
    for (std::size_t i = 1; i < files.size(); ++i) all.merge(files[i]);

    if (all.number_or("midview_format", 1) > kCalibrationFormat) {
        throw Error("{} is {}, and this Midview reads up to {}; use a newer one", all.cite("midview_format"),
                    all.text("midview_format"), kCalibrationFormat);
    }
    if (all.has("stereo.baseline") || all.has("left_cam_hd.fx") || all.has("left_cam_fhd.fx"))
        return from_zed(all, eye);
    if (all.has("cam0.intrinsics")) return from_kalibr(all);
    if (all.has("cam0") && all.has("cam1")) return from_middlebury(all);
    if (all.has("p_rect_02")) return from_kitti_raw(all, eye);
    if (all.has("p3")) return from_projections(all, "p2", "p3");
    if (all.has("p0")) return from_projections(all, "p0", "p1");
    if (all.has("row1") && !all.has("row2")) return from_projections(all, "row0", "row1");
    if (all.has(opencv_matrix_name(all, 0)) || all.has("r1") || all.has("r")) return from_opencv(all);
    throw Error(
        "{}: not a stereo calibration from OpenCV, ROS, Kalibr, KITTI, Middlebury or a ZED; `midview calibrate` makes "
        "one",
        all.origin());
}

}  // namespace midview
