#include "rig/calibration/calibration.hpp"

#include <opencv2/calib3d.hpp>

#include "core/error.hpp"
#include "core/log.hpp"
#include "rig/calibration/file_formats.hpp"

namespace midview {
namespace {

constexpr double kAspectTolerance = 0.01;
/// A real camera's principal point lies within this fraction of a side from the middle of the picture.
constexpr double kMaxPrincipalPointOffset = 0.15;
/// No rig is 2 mm wide and few are 2 m, so a baseline below this is in metres and any other is in millimetres.
constexpr double kWidestRigInMetres = 2;

/// Checks a file that states no size. The principal point is then the only evidence that it suits the pictures.
void require_centred(const cv::Matx33d& camera, Size eye, const std::string& origin) {
    if (std::abs(camera(0, 2) / eye.width - 0.5) > kMaxPrincipalPointOffset ||
        std::abs(camera(1, 2) / eye.height - 0.5) > kMaxPrincipalPointOffset) {
        throw Error(
            "{}: it states no size, and its centre ({:.0f}, {:.0f}) does not suit pictures of {}x{}; add the lines "
            "`image_width: W` and `image_height: H` with the size it was made for",
            origin, camera(0, 2), camera(1, 2), eye.width, eye.height);
    }
}

/// Returns the transform from the calibration's pixel coordinates to the eye's. Throws if the aspect ratios differ.
cv::Matx33d scaling(Size stated, Size eye, const std::string& origin) {
    const double x = double(eye.width) / stated.width;
    const double y = double(eye.height) / stated.height;
    if (std::abs(x / y - 1) > kAspectTolerance) {
        throw Error(
            "{}: it is for pictures of {}x{}, and these are {}x{}, another shape; calibrate in the mode you film "
            "in, or check --layout",
            origin, stated.width, stated.height, eye.width, eye.height);
    }
    if (stated != eye) {
        notice("{}: scaled from {}x{} to {}x{}", origin, stated.width, stated.height, eye.width, eye.height);
    }
    return {x, 0, (x - 1) / 2, 0, y, (y - 1) / 2, 0, 0, 1};
}

void require_camera(const cv::Matx33d& matrix, const std::string& origin) {
    const bool upper_triangular = matrix(1, 0) == 0 && matrix(2, 0) == 0 && matrix(2, 1) == 0;
    if (!cv::checkRange(matrix) || matrix(0, 0) < 1 || matrix(1, 1) < 1 || !upper_triangular || matrix(2, 2) != 1) {
        throw Error("{}: a camera matrix is not of the form [fx 0 cx; 0 fy cy; 0 0 1] with focal lengths in pixels",
                    origin);
    }
}

/// `shift` takes a point from the left camera's coordinates to the right's.
void require_side_by_side(cv::Vec3d shift, const std::string& origin) {
    if (shift[0] == 0 || std::abs(shift[1]) > std::abs(shift[0])) {
        throw Error("{}: the cameras are not side by side; calibrate a left and a right camera as one pair", origin);
    }
    if (shift[0] > 0) {
        throw Error("{}: its first camera stands to the right of its second; calibrate with the left one first",
                    origin);
    }
}

void rectify_or_throw(StereoParameters& rig, Size size, const std::string& origin) {
    try {
        rectify(rig, size);
        if (cv::checkRange(rig.projections[0]) && rig.projections[0](0, 0) >= 1) return;
    } catch (const cv::Exception&) {
        // OpenCV's message names only an assertion, so the one below replaces it.
    }
    throw Error("{}: these cameras cannot be rectified; check their distortion and rotation", origin);
}

Lens scaled_lens(const Intrinsics& lens, const cv::Matx33d& scale) {
    const cv::Matx33f camera = scale * lens.matrix;
    const cv::Matx<float, 8, 1> d = lens.distortion;
    return {
        {camera(0, 0), camera(1, 1)}, {camera(0, 2), camera(1, 2)}, {d(0), d(1), d(2), d(3), d(4), d(5), d(6), d(7)}};
}

EyeMap eye_map(const Intrinsics& lens, const cv::Matx33d& rotation, const cv::Matx34d& projection,
               const cv::Matx33d& scale) {
    const cv::Matx33f ray_of_pixel = (scale * projection.get_minor<3, 3>(0, 0) * rotation).inv();
    EyeMap map{{}, scaled_lens(lens, scale), lens.fisheye};
    for (int row = 0; row < 3; ++row) std::copy_n(&ray_of_pixel(row, 0), 3, map.ray_of_pixel.m[row]);
    return map;
}

RectifiedCamera rectified_camera(const StereoParameters& rig, const cv::Matx33d& scale) {
    const cv::Matx<float, 3, 4> left = scale * rig.projections[0];
    const cv::Matx<float, 3, 4> right = scale * rig.projections[1];
    const double baseline = (rig.projections[0](0, 3) - rig.projections[1](0, 3)) / rig.projections[0](0, 0);
    const double metres_per_unit = rig.metres_per_unit.value_or(baseline < kWidestRigInMetres ? 1 : 0.001);
    return {{left(0, 0), left(1, 1)},
            {left(0, 2), left(1, 2)},
            right(0, 2) - left(0, 2),
            float(baseline * metres_per_unit),
            rig.metres_per_unit.has_value()};
}

}  // namespace

void rectify(StereoParameters& rig, Size size) {
    const auto& [left, right] = *rig.lenses;
    cv::stereoRectify(left.matrix, left.distortion, right.matrix, right.distortion, {size.width, size.height},
                      rig.pose->rotation, rig.pose->translation, rig.rotations[0], rig.rotations[1], rig.projections[0],
                      rig.projections[1], cv::noArray(), cv::CALIB_ZERO_DISPARITY, /*alpha=*/0);
}

Calibration read_calibration(const std::vector<std::string>& paths, Size eye) {
    if (paths.empty() || paths.size() > 2) {
        throw UsageError("--calibration takes one file or two, not {}", paths.size());
    }
    const std::string origin = paths.size() == 1 ? paths[0] : paths[0] + " and " + paths[1];
    StereoParameters rig = read_stereo_parameters(std::vector<CalibrationFields>(paths.begin(), paths.end()), eye);

    if (rig.lenses) {
        for (const Intrinsics& lens : *rig.lenses) require_camera(lens.matrix, origin);
    }
    if (!rig.size) {
        require_centred(rig.lenses ? rig.lenses->front().matrix : rig.projections[0].get_minor<3, 3>(0, 0), eye,
                        origin);
    }
    const cv::Matx33d scale = scaling(rig.size.value_or(eye), eye, origin);
    if (rig.pose) {
        require_side_by_side(rig.pose->translation, origin);
        rectify_or_throw(rig, rig.size.value_or(eye), origin);
    }
    for (const cv::Matx34d& projection : rig.projections) require_camera(projection.get_minor<3, 3>(0, 0), origin);
    require_side_by_side(cv::Vec3d((rig.projections[1] - rig.projections[0]).col(3).val), origin);

    Calibration calibration{{}, {}, rectified_camera(rig, scale)};
    if (rig.lenses) {
        calibration.left = eye_map(rig.lenses->front(), rig.rotations[0], rig.projections[0], scale);
        calibration.right = eye_map(rig.lenses->back(), rig.rotations[1], rig.projections[1], scale);
    }
    return calibration;
}

Lens read_lens(const std::vector<std::string>& paths, Size picture) {
    const std::optional<MonoParameters> camera =
        paths.size() == 1 ? read_mono_parameters(CalibrationFields(paths[0])) : std::nullopt;
    const EyeMap left = camera ? EyeMap{} : read_calibration(paths, picture).left;
    if (camera ? camera->lens.fisheye : left.fisheye) {
        throw Error("{}: it is for a fisheye lens, and only radial and tangential distortion can be used here",
                    paths[0]);
    }
    if (!camera) return left.lens;
    require_camera(camera->lens.matrix, paths[0]);
    if (!camera->size) require_centred(camera->lens.matrix, picture, paths[0]);
    return scaled_lens(camera->lens, scaling(camera->size.value_or(picture), picture, paths[0]));
}

}  // namespace midview
