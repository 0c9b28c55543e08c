#include "rig/calibration/calibrate.hpp"

#include <algorithm>
#include <numeric>
#include <opencv2/calib3d.hpp>
#include <opencv2/imgproc.hpp>

#include "core/error.hpp"
#include "rig/calibration/stated.hpp"

namespace midview {
namespace {

using Views = std::vector<std::vector<cv::Point2f>>;

/// A sighting is an outlier if its error is above these, in pixels, and this many times the median.
constexpr double kSuspectError = 1;
constexpr double kSuspectRoughError = 4;
constexpr double kSuspectRatio = 3;
/// A third radial term runs wild in corners that the board never reached, so it has to earn its place.
constexpr double kErrorToJustifyK3 = 0.9;
/// Boards that all face one way leave the focal length open.
constexpr double kLeastTiltDegrees = 5;

struct Observations {
    std::vector<std::vector<cv::Point3f>> board;
    std::array<Views, 2> eyes;
    cv::Size size;
};

/// One camera, calibrated by itself.
struct CalibratedCamera {
    cv::Mat matrix;
    cv::Mat distortion;
    std::vector<cv::Affine3d> boards;  ///< From the board's coordinates to the camera's, in each sighting.
};

struct Solution {
    StatedRig rig;
    double error = 0;
    std::vector<double> errors;  ///< Of each sighting's worse eye.
    double tilt = 0;             ///< The most that the board's faces differ, in degrees.
};

Observations observe(const std::vector<BoardSighting>& sightings, const std::vector<int>& used, const Board& board,
                     Size eye) {
    std::vector<cv::Point3f> grid;
    for (int y = 0; y < board.corners.height; ++y) {
        for (int x = 0; x < board.corners.width; ++x) grid.emplace_back(x * board.square, y * board.square, 0);
    }
    Observations seen{{used.size(), grid}, {}, {eye.width, eye.height}};
    const auto add = [](Views& views, const std::vector<Point>& corners) {
        views.emplace_back();
        for (const Point& corner : corners) views.back().emplace_back(corner.x, corner.y);
    };
    for (int index : used) {
        add(seen.eyes[0], sightings[index].left);
        add(seen.eyes[1], sightings[index].right);
    }
    return seen;
}

CalibratedCamera calibrate_camera(const Observations& seen, int eye, int flags) {
    CalibratedCamera camera;
    std::vector<cv::Mat> rotations;
    std::vector<cv::Mat> translations;
    cv::calibrateCamera(seen.board, seen.eyes[eye], seen.size, camera.matrix, camera.distortion, rotations,
                        translations, flags | cv::CALIB_USE_LU);
    for (std::size_t i = 0; i < rotations.size(); ++i) {
        camera.boards.emplace_back(cv::Vec3d(rotations[i]), cv::Vec3d(translations[i]));
    }
    return camera;
}

/// The most that the board's faces differ, in degrees.
double widest_tilt(const CalibratedCamera& camera) {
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

/// Each sighting alone gives a pose between the cameras. Returns the right eye's errors under the pose that suits most
/// sightings: a pair from two different moments stands out here, whereas it would drag a joint fit along with it.
std::vector<double> errors_under_best_pose(const Observations& seen, const CalibratedCamera& left,
                                           const CalibratedCamera& right) {
    std::vector<double> best;
    for (std::size_t source = 0; source < left.boards.size(); ++source) {
        const cv::Affine3d pose = right.boards[source] * left.boards[source].inv();
        std::vector<double> errors;
        for (std::size_t i = 0; i < left.boards.size(); ++i) {
            const cv::Affine3d board = pose * left.boards[i];
            std::vector<cv::Point2f> expected;
            cv::projectPoints(seen.board[i], board.rvec(), board.translation(), right.matrix, right.distortion,
                              expected);
            errors.push_back(cv::norm(expected, seen.eyes[1][i]) / std::sqrt(double(expected.size())));
        }
        if (best.empty() || median(errors) < median(best)) best = errors;
    }
    return best;
}

Solution solve_together(const Observations& seen, const CalibratedCamera& left, const CalibratedCamera& right,
                        int flags) {
    Solution solution;
    solution.tilt = widest_tilt(left);
    cv::Mat matrices[] = {left.matrix.clone(), right.matrix.clone()};
    cv::Mat distortions[] = {left.distortion.clone(), right.distortion.clone()};
    cv::Mat rotation;
    cv::Mat translation;
    cv::Mat_<double> errors;
    solution.error =
        cv::stereoCalibrate(seen.board, seen.eyes[0], seen.eyes[1], matrices[0], distortions[0], matrices[1],
                            distortions[1], seen.size, rotation, translation, cv::noArray(), cv::noArray(), errors,
                            flags | cv::CALIB_USE_INTRINSIC_GUESS | cv::CALIB_USE_LU,
                            {cv::TermCriteria::COUNT | cv::TermCriteria::EPS, 60, 1e-7});
    for (int row = 0; row < errors.rows; ++row) solution.errors.push_back(std::max(errors(row, 0), errors(row, 1)));
    const auto lens = [&](int eye) {
        StatedLens result{matrices[eye], {}};
        std::copy_n(distortions[eye].ptr<double>(), distortions[eye].total(), result.distortion.val);
        return result;
    };
    solution.rig.lenses = {lens(0), lens(1)};
    solution.rig.pose = {rotation, translation};
    return solution;
}

/// The worst sighting, if it stands out.
std::optional<MadeCalibration::Outlier> find_outlier(const std::vector<double>& errors, double suspect) {
    const auto worst = std::max_element(errors.begin(), errors.end());
    if (errors.size() <= kFewestSightings || *worst < std::max(suspect, kSuspectRatio * median(errors))) return {};
    return {{int(worst - errors.begin()), *worst}};
}

double coverage(const Observations& seen) {
    std::vector<cv::Point2f> corners;
    for (const auto& view : seen.eyes[0]) corners.insert(corners.end(), view.begin(), view.end());
    std::vector<cv::Point2f> hull;
    cv::convexHull(corners, hull);
    return cv::contourArea(hull) / seen.size.area();
}

void require_sound(const Solution& solution) {
    if (!std::isfinite(solution.error) || solution.tilt < kLeastTiltDegrees) {
        throw Error("the board faces the same way in every pair; add pairs with it tilted up, down and to each side");
    }
    const cv::Vec3d shift = solution.rig.pose->translation;
    if (std::abs(shift[0]) <= std::abs(shift[1]) || std::abs(shift[0]) < 1e-3) {
        throw Error("the cameras are not side by side; give the pictures of a left and a right camera");
    }
    if (shift[0] > 0) throw Error("the first camera stands to the right of the second; use --swap-eyes");
}

std::string to_yaml(const Solution& solution, Size eye) {
    const StatedRig& rig = solution.rig;
    cv::FileStorage file(".yml", cv::FileStorage::WRITE | cv::FileStorage::MEMORY);
    file << "midview_format" << kCalibrationFormat << "image_width" << eye.width << "image_height" << eye.height;
    file.write("unit", "mm");
    file.write("error_px", solution.error);
    for (int camera = 0; camera < 2; ++camera) {
        const auto name = [camera](char letter) { return fmt::format("{}{}", letter, camera + 1); };
        const StatedLens& lens = (*rig.lenses)[camera];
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

MadeCalibration calibrate(const std::vector<BoardSighting>& sightings, const Board& board, Size eye) {
    if (sightings.size() < kFewestSightings) {
        throw Error(
            "both eyes show the whole board in {} of the pairs, and at least {} are needed; check that --board "
            "{}x{} counts the inner corners, where four squares meet",
            sightings.size(), kFewestSightings, board.corners.width, board.corners.height);
    }
    MadeCalibration made;
    std::vector<int> used(sightings.size());
    std::iota(used.begin(), used.end(), 0);
    Observations seen;
    Solution solution;
    try {
        for (;;) {
            seen = observe(sightings, used, board, eye);
            const CalibratedCamera left = calibrate_camera(seen, 0, cv::CALIB_FIX_K3);
            const CalibratedCamera right = calibrate_camera(seen, 1, cv::CALIB_FIX_K3);
            auto outlier = find_outlier(errors_under_best_pose(seen, left, right), kSuspectRoughError);
            if (!outlier) {
                solution = solve_together(seen, left, right, cv::CALIB_FIX_K3);
                outlier = find_outlier(solution.errors, kSuspectError);
            }
            if (!outlier) {
                const Solution richer = solve_together(seen, left, right, 0);
                if (richer.error < kErrorToJustifyK3 * solution.error) solution = richer;
                break;
            }
            made.outliers.push_back({used[outlier->sighting], outlier->error});
            used.erase(used.begin() + outlier->sighting);
        }
        require_sound(solution);
        rectify(solution.rig, eye);
    } catch (const cv::Exception& failure) {
        throw Error("the pairs settle no calibration ({}); take more, with the board tilted differently", failure.err);
    }
    made.error = solution.error;
    made.baseline = cv::norm(solution.rig.pose->translation);
    made.coverage = coverage(seen);
    made.yaml = to_yaml(solution, eye);
    return made;
}

}  // namespace midview
