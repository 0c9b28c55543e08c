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

constexpr int kFormatVersion = 1;
/// A sighting is an outlier if its error is above this, in pixels, and this many times the median.
constexpr double kSuspectError = 1;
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

double widest_tilt(const std::vector<cv::Mat>& rotations) {
    std::vector<cv::Vec3d> normals;
    for (const cv::Mat& vector : rotations) {
        cv::Matx33d rotation;
        cv::Rodrigues(vector, rotation);
        normals.push_back(rotation * cv::Vec3d(0, 0, 1));
    }
    double least = 1;
    for (const cv::Vec3d& a : normals) {
        for (const cv::Vec3d& b : normals) least = std::min(least, std::abs(a.dot(b)));
    }
    return std::acos(least) * 180 / CV_PI;
}

/// Each camera alone first, since the joint problem needs a good start.
Solution solve(const Observations& seen, int flags) {
    Solution solution;
    cv::Mat matrices[2];
    cv::Mat distortions[2];
    std::vector<cv::Mat> rotations;
    for (int eye = 0; eye < 2; ++eye) {
        cv::calibrateCamera(seen.board, seen.eyes[eye], seen.size, matrices[eye], distortions[eye], rotations,
                            cv::noArray(), flags | cv::CALIB_USE_LU);
    }
    solution.tilt = widest_tilt(rotations);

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

/// The index of the worst error if it stands out.
std::optional<int> find_outlier(const std::vector<double>& errors) {
    std::vector<double> sorted = errors;
    std::sort(sorted.begin(), sorted.end());
    if (sorted.back() < std::max(kSuspectError, kSuspectRatio * sorted[sorted.size() / 2])) return std::nullopt;
    return int(std::max_element(errors.begin(), errors.end()) - errors.begin());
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
    file << "midview_format" << kFormatVersion << "image_width" << eye.width << "image_height" << eye.height;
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
            solution = solve(seen, cv::CALIB_FIX_K3);
            const std::optional<int> outlier = find_outlier(solution.errors);
            if (!outlier || used.size() == kFewestSightings) break;
            made.outliers.push_back({used[*outlier], solution.errors[*outlier]});
            used.erase(used.begin() + *outlier);
        }
        if (Solution richer = solve(seen, 0); richer.error < kErrorToJustifyK3 * solution.error) solution = richer;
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
