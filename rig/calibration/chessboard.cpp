#include "rig/calibration/chessboard.hpp"

#include <algorithm>
#include <opencv2/calib3d.hpp>
#include <opencv2/imgproc.hpp>

namespace midview {
namespace {

using Corners = std::vector<Point>;

/// The search is slow and less sure in large pictures, so only the refinement sees them whole.
constexpr double kLongestSearchedSide = 1280;
constexpr int kShortestSearchedSide = 32;

/// Small enough that no window holds a second corner.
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
    const double scale = std::min(1.0, kLongestSearchedSide / std::max(eye.width, eye.height));
    if (scale * std::min(eye.width, eye.height) < kShortestSearchedSide) return {};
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

/// The same corners, counted from the board's next corner round. Only a square board has a quarter turn.
Corners turned(const Corners& corners, Size board) {
    if (board.width != board.height) return {corners.rbegin(), corners.rend()};
    const int side = board.width;
    Corners result;
    for (int row = 0; row < side; ++row) {
        for (int column = 0; column < side; ++column) result.push_back(corners[(side - 1 - column) * side + row]);
    }
    return result;
}

/// A symmetrical board may be counted from any of its ends; the eyes must agree on which.
Corners counted_like(const Corners& model, Corners corners, Size board) {
    const auto agreement = [&](const Corners& other) {
        return (model.back().x - model.front().x) * (other.back().x - other.front().x) +
               (model.back().y - model.front().y) * (other.back().y - other.front().y);
    };
    Corners best = corners;
    for (int turn = 0; turn < 3; ++turn) {
        corners = turned(corners, board);
        if (agreement(corners) > agreement(best)) best = corners;
    }
    return best;
}

}  // namespace

BoardSighting find_board(const StereoPair& eyes, Size corners) {
    BoardSighting sighting{find_corners(eyes.left, corners), find_corners(eyes.right, corners)};
    if (sighting.complete()) sighting.right = counted_like(sighting.left, sighting.right, corners);
    return sighting;
}

float movement(const BoardSighting& a, const BoardSighting& b) {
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

}  // namespace midview
