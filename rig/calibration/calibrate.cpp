#include "rig/calibration/calibrate.hpp"

#include <opencv2/calib3d.hpp>
#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <numeric>

#include "core/error.hpp"
#include "rig/calibration/file_formats.hpp"

namespace midview {
namespace {

using Corners = std::vector<Point>;

/// Corner search is slow and less reliable in large pictures, so it runs on a downscaled copy. Only the sub-pixel
/// refinement uses the full resolution.
constexpr double kMaxSearchSide = 1280;
constexpr int kMinSearchSide = 32;

/// Returns a radius for cornerSubPix that is small enough for no window to hold a second corner.
int refinement_radius(const std::vector<cv::Point2f>& corners, int columns) {
    double nearest = kMaxEyeSide;
    for (std::size_t i = 1; i < corners.size(); ++i) {
        nearest = std::min(nearest, cv::norm(corners[i] - corners[i - 1]));
        if (int(i) >= columns) nearest = std::min(nearest, cv::norm(corners[i] - corners[i - columns]));
    }
    return std::clamp(int(nearest / 3), 2, 15);
}

Corners find_corners(ImageView<const Rgba> eye, Size board) {
    const cv::Mat colour(eye.height, eye.width, CV_8UC4, const_cast<Rgba*>(eye.data), eye.stride * sizeof(Rgba));
    const double scale = std::min(1.0, kMaxSearchSide / std::max(eye.width, eye.height));
    if (scale * std::min(eye.width, eye.height) < kMinSearchSide) return {};
    cv::Mat grey;
    cv::Mat small;
    cv::cvtColor(colour, grey, cv::COLOR_RGBA2GRAY);
    cv::resize(grey, small, {}, scale, scale, cv::INTER_AREA);

    std::vector<cv::Point2f> found;
    const int flags = cv::CALIB_CB_ADAPTIVE_THRESH | cv::CALIB_CB_NORMALIZE_IMAGE | cv::CALIB_CB_FAST_CHECK;
    if (!cv::findChessboardCorners(small, {board.width, board.height}, found, flags)) return {};
    const cv::Point2f half(0.5f, 0.5f);
    for (cv::Point2f& corner : found) corner = (corner + half) / scale - half;
    const int radius = refinement_radius(found, board.width);
    cv::cornerSubPix(grey, found, {radius, radius}, {-1, -1},
                     {cv::TermCriteria::COUNT | cv::TermCriteria::EPS, 50, 0.001});

    Corners corners;
    for (const cv::Point2f& corner : found) corners.push_back({corner.x, corner.y});
    return corners;
}

/// Renumbers the corners as if the board were rotated: by 90 degrees if it is square, otherwise by 180.
Corners rotated_order(const Corners& corners, Size board) {
    if (board.width != board.height) return {corners.rbegin(), corners.rend()};
    const int side = board.width;
    Corners result;
    for (int row = 0; row < side; ++row) {
        for (int column = 0; column < side; ++column) result.push_back(corners[(side - 1 - column) * side + row]);
    }
    return result;
}

/// Renumbers `corners` to run in the direction of `model`. A symmetrical board may be detected from any of its ends,
/// and both eyes must use the same one.
Corners ordered_like(const Corners& model, Corners corners, Size board) {
    const auto agreement = [&](const Corners& other) {
        return (model.back().x - model.front().x) * (other.back().x - other.front().x) +
               (model.back().y - model.front().y) * (other.back().y - other.front().y);
    };
    Corners best = corners;
    for (int turn = 0; turn < 3; ++turn) {
        corners = rotated_order(corners, board);
        if (agreement(corners) > agreement(best)) best = corners;
    }
    return best;
}

}  // namespace

BoardDetection find_board(const StereoPair& eyes, Size corners) {
    BoardDetection detection{find_corners(eyes.left, corners), find_corners(eyes.right, corners)};
    if (detection.complete()) detection.right = ordered_like(detection.left, detection.right, corners);
    return detection;
}

float corner_displacement(const BoardDetection& a, const BoardDetection& b) {
    // The board may have been numbered from either end.
    const auto farthest = [&](auto other) {
        float most = 0;
        for (const Point& corner : a.left) {
            most = std::max(most, std::hypot(corner.x - other->x, corner.y - other->y));
            ++other;
        }
        return most;
    };
    return std::min(farthest(b.left.begin()), farthest(b.left.rbegin()));
}

namespace {

using Views = std::vector<std::vector<cv::Point2f>>;

/// A detection is an outlier if its error exceeds both a threshold in pixels and kOutlierRatio times the median. The
/// looser threshold applies before the joint fit.
constexpr double kOutlierError = 1;
constexpr double kOutlierPoseError = 4;
constexpr double kOutlierRatio = 3;
/// The third radial term, k3, overfits in corners that the board never reached. It is kept only if it lowers the error
/// to this fraction.
constexpr double kMaxErrorRatioForK3 = 0.9;
/// Boards that all face one way do not constrain the focal length.
constexpr double kMinTiltDegrees = 5;

struct CalibrationPoints {
    std::vector<std::vector<cv::Point3f>> board;
    std::array<Views, 2> eyes;
    cv::Size size;
};

/// The result of calibrating one camera on its own.
struct CalibratedCamera {
    cv::Mat matrix;
    cv::Mat distortion;
    std::vector<cv::Affine3d> boards;  ///< For each detection, the transform from board to camera coordinates.
};

struct Solution {
    StereoParameters rig;
    double error = 0;
    std::vector<double> errors;  ///< For each detection, the reprojection error of its worse eye.
    double tilt = 0;             ///< The largest angle between two boards' normals, in degrees.
};

CalibrationPoints collect_points(const std::vector<BoardDetection>& detections, const std::vector<int>& used,
                                 const Board& board, Size eye) {
    std::vector<cv::Point3f> grid;
    for (int y = 0; y < board.corners.height; ++y) {
        for (int x = 0; x < board.corners.width; ++x) grid.emplace_back(x * board.square, y * board.square, 0);
    }
    CalibrationPoints points{{used.size(), grid}, {}, {eye.width, eye.height}};
    const auto add = [](Views& views, const std::vector<Point>& corners) {
        views.emplace_back();
        for (const Point& corner : corners) views.back().emplace_back(corner.x, corner.y);
    };
    for (int index : used) {
        add(points.eyes[0], detections[index].left);
        add(points.eyes[1], detections[index].right);
    }
    return points;
}

CalibratedCamera calibrate_camera(const CalibrationPoints& points, int eye, int flags) {
    CalibratedCamera camera;
    std::vector<cv::Mat> rotations;
    std::vector<cv::Mat> translations;
    cv::calibrateCamera(points.board, points.eyes[eye], points.size, camera.matrix, camera.distortion, rotations,
                        translations, flags | cv::CALIB_USE_LU);
    for (std::size_t i = 0; i < rotations.size(); ++i) {
        camera.boards.emplace_back(cv::Vec3d(rotations[i]), cv::Vec3d(translations[i]));
    }
    return camera;
}

/// Returns the largest angle between two boards' normals, in degrees.
double max_tilt(const CalibratedCamera& camera) {
    double least = 1;
    for (const cv::Affine3d& a : camera.boards) {
        for (const cv::Affine3d& b : camera.boards) {
            least = std::min(least, std::abs(a.rotation().col(2).dot(b.rotation().col(2))));
        }
    }
    return std::acos(least) * 180 / CV_PI;
}

double median(std::vector<double> values) {
    std::sort(values.begin(), values.end());
    return values[values.size() / 2];
}

/// Returns each detection's reprojection error in the right eye, under a robust estimate of the cameras' relative pose.
/// Every detection proposes a pose, and the least median error wins. A pair taken at two different moments stands out
/// here, whereas it would bias a joint fit.
std::vector<double> errors_under_best_pose(const CalibrationPoints& points, const CalibratedCamera& left,
                                           const CalibratedCamera& right) {
    std::vector<double> best;
    for (std::size_t source = 0; source < left.boards.size(); ++source) {
        const cv::Affine3d pose = right.boards[source] * left.boards[source].inv();
        std::vector<double> errors;
        for (std::size_t i = 0; i < left.boards.size(); ++i) {
            const cv::Affine3d board = pose * left.boards[i];
            std::vector<cv::Point2f> expected;
            cv::projectPoints(points.board[i], board.rvec(), board.translation(), right.matrix, right.distortion,
                              expected);
            errors.push_back(cv::norm(expected, points.eyes[1][i]) / std::sqrt(double(expected.size())));
        }
        if (best.empty() || median(errors) < median(best)) best = errors;
    }
    return best;
}

Solution calibrate_stereo(const CalibrationPoints& points, const CalibratedCamera& left, const CalibratedCamera& right,
                          int flags) {
    Solution solution;
    solution.tilt = max_tilt(left);
    cv::Mat matrices[] = {left.matrix.clone(), right.matrix.clone()};
    cv::Mat distortions[] = {left.distortion.clone(), right.distortion.clone()};
    cv::Mat rotation;
    cv::Mat translation;
    cv::Mat_<double> errors;
    solution.error =
        cv::stereoCalibrate(points.board, points.eyes[0], points.eyes[1], matrices[0], distortions[0], matrices[1],
                            distortions[1], points.size, rotation, translation, cv::noArray(), cv::noArray(), errors,
                            flags | cv::CALIB_USE_INTRINSIC_GUESS | cv::CALIB_USE_LU,
                            {cv::TermCriteria::COUNT | cv::TermCriteria::EPS, 60, 1e-7});
    for (int row = 0; row < errors.rows; ++row) solution.errors.push_back(std::max(errors(row, 0), errors(row, 1)));
    const auto lens = [&](int eye) {
        Intrinsics result{matrices[eye], {}};
        std::copy_n(distortions[eye].ptr<double>(), distortions[eye].total(), result.distortion.val);
        return result;
    };
    solution.rig.lenses = {lens(0), lens(1)};
    solution.rig.pose = {rotation, translation};
    return solution;
}

/// Returns the detection with the largest error, if that is an outlier and enough detections would remain.
std::optional<CalibrationResult::Outlier> find_outlier(const std::vector<double>& errors, double threshold) {
    const auto worst = std::max_element(errors.begin(), errors.end());
    if (errors.size() <= kMinDetections || *worst < std::max(threshold, kOutlierRatio * median(errors))) return {};
    return {{int(worst - errors.begin()), *worst}};
}

/// Returns the fraction of the left picture that the convex hull of all corners covers.
double coverage(const CalibrationPoints& points) {
    std::vector<cv::Point2f> corners;
    for (const auto& view : points.eyes[0]) corners.insert(corners.end(), view.begin(), view.end());
    std::vector<cv::Point2f> hull;
    cv::convexHull(corners, hull);
    return cv::contourArea(hull) / points.size.area();
}

void require_valid(const Solution& solution) {
    if (!std::isfinite(solution.error) || solution.tilt < kMinTiltDegrees) {
        throw Error("the board faces the same way in every pair; add pairs with it tilted up, down and to each side");
    }
    const cv::Vec3d shift = solution.rig.pose->translation;
    if (std::abs(shift[0]) <= std::abs(shift[1]) || std::abs(shift[0]) < 1e-3) {
        throw Error("the cameras are not side by side; give the pictures of a left and a right camera");
    }
    if (shift[0] > 0) throw Error("the first camera stands to the right of the second; use --swap-eyes");
}

std::string to_yaml(const Solution& solution, Size eye) {
    const StereoParameters& rig = solution.rig;
    cv::FileStorage file(".yml", cv::FileStorage::WRITE | cv::FileStorage::MEMORY);
    file << "midview_format" << kCalibrationFormat << "image_width" << eye.width << "image_height" << eye.height;
    file.write("unit", "mm");
    file.write("error_px", solution.error);
    for (int camera = 0; camera < 2; ++camera) {
        const auto name = [camera](char letter) { return fmt::format("{}{}", letter, camera + 1); };
        const Intrinsics& lens = (*rig.lenses)[camera];
        file.write(name('M'), cv::Mat(lens.matrix));
        file.write(name('D'), cv::Mat(lens.distortion.get_minor<5, 1>(0, 0).t()));
        file.write(name('R'), cv::Mat(rig.rotations[camera]));
        file.write(name('P'), cv::Mat(rig.projections[camera]));
    }
    file.write("R", cv::Mat(rig.pose->rotation));
    file.write("T", cv::Mat(rig.pose->translation));
    return file.releaseAndGetString();
}

}  // namespace

CalibrationResult calibrate(const std::vector<BoardDetection>& detections, const Board& board, Size eye) {
    if (detections.size() < kMinDetections) {
        throw Error(
            "both eyes show the whole board in {} of the pairs, and at least {} are needed; check that --board "
            "{}x{} counts the inner corners, where four squares meet",
            detections.size(), kMinDetections, board.corners.width, board.corners.height);
    }
    CalibrationResult result;
    std::vector<int> used(detections.size());
    std::iota(used.begin(), used.end(), 0);
    CalibrationPoints points;
    Solution solution;
    try {
        for (;;) {
            points = collect_points(detections, used, board, eye);
            const CalibratedCamera left = calibrate_camera(points, 0, cv::CALIB_FIX_K3);
            const CalibratedCamera right = calibrate_camera(points, 1, cv::CALIB_FIX_K3);
            auto outlier = find_outlier(errors_under_best_pose(points, left, right), kOutlierPoseError);
            if (!outlier) {
                solution = calibrate_stereo(points, left, right, cv::CALIB_FIX_K3);
                outlier = find_outlier(solution.errors, kOutlierError);
            }
            if (!outlier) {
                const Solution with_k3 = calibrate_stereo(points, left, right, 0);
                if (with_k3.error < kMaxErrorRatioForK3 * solution.error) solution = with_k3;
                break;
            }
            result.outliers.push_back({used[outlier->detection], outlier->error});
            used.erase(used.begin() + outlier->detection);
        }
        require_valid(solution);
        rectify(solution.rig, eye);
    } catch (const cv::Exception& failure) {
        throw Error("the pairs settle no calibration ({}); take more, with the board tilted differently", failure.err);
    }
    result.error = solution.error;
    result.baseline = cv::norm(solution.rig.pose->translation);
    result.coverage = coverage(points);
    result.yaml = to_yaml(solution, eye);
    return result;
}

}  // namespace midview
