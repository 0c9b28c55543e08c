// Makes a stereo calibration from sightings of a chessboard.
#pragma once

#include <string>
#include <vector>

#include "rig/calibration/chessboard.hpp"

namespace midview {

inline constexpr int kFewestSightings = 3;

struct MadeCalibration {
    struct Outlier {
        int sighting;
        double error;
    };

    double error = 0;     ///< The root mean square distance of the corners from where the model puts them, in pixels.
    double baseline = 0;  ///< In millimetres.
    double coverage = 0;  ///< The share of the left picture that the board has been in.
    std::vector<Outlier> outliers;  ///< Left out because they disagree with the rest.
    std::string yaml;               ///< As OpenCV's stereo sample names things, which read_calibration() reads.
};

/// The sightings must be complete. Throws an Error if they are too few or too alike to settle a calibration.
MadeCalibration calibrate(const std::vector<BoardSighting>& sightings, const Board& board, Size eye);

}  // namespace midview
