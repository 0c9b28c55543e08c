// Calibrates a stereo camera from pictures of a chessboard: corner detection, then OpenCV's stereo calibration.
#pragma once

#include <string>
#include <vector>

#include "core/camera.hpp"
#include "core/stereo.hpp"

namespace midview {

struct Board {
    Size corners;      ///< The columns and rows of inner corners, where four squares meet.
    float square = 0;  ///< The side of a square, in millimetres.
};

/// The chessboard's corners in one stereo pair, in pixels. They are listed row by row, in the same order in both eyes.
/// The list of an eye that does not show the whole board is empty.
struct BoardDetection {
    std::vector<Point> left;
    std::vector<Point> right;

    bool complete() const { return !left.empty() && !right.empty(); }
};

/// Detects the board in both eyes, to sub-pixel precision. The eyes must be in host memory.
BoardDetection find_board(const StereoPair& eyes, Size corners);

/// Returns the largest distance, in pixels, between matching left-eye corners of two complete detections.
float corner_displacement(const BoardDetection& a, const BoardDetection& b);

inline constexpr int kMinDetections = 3;

struct CalibrationResult {
    struct Outlier {
        int detection;
        double error;
    };

    double error = 0;               ///< The RMS reprojection error, in pixels.
    double baseline = 0;            ///< The distance between the cameras, in millimetres.
    double coverage = 0;            ///< The fraction of the left picture that the board has covered.
    std::vector<Outlier> outliers;  ///< The detections that were rejected, with their errors in pixels.
    std::string yaml;               ///< The file for read_calibration(), with the names of OpenCV's stereo sample.
};

/// Solves for both cameras and their relative pose. Every detection must be complete. Throws an Error if the detections
/// are too few or too alike to determine a calibration.
CalibrationResult calibrate(const std::vector<BoardDetection>& detections, const Board& board, Size eye);

}  // namespace midview
