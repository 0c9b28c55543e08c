// Where the cameras of an array stand, how each is corrected, and which of them a view is drawn from.
#pragma once

#include <vector>

#include "core/camera.hpp"
#include "rig/settings.hpp"

namespace midview {

struct ArrayCamera {
    Camera place;         ///< In units of the first row's length, from the first camera.
    Homography to_array;  ///< Moves the camera's pixels to where a perfectly aligned camera would have them.
    ColourMatch colour{};
    int inliers = 0;  ///< The matches with the camera before it, or for the first camera with the next.
};

/// A pair of neighbours on a row, and its weight in a view.
struct PairWeight {
    int left = 0;  ///< The number of the pair's left camera.
    float weight = 1;
};

struct ArrayGeometry {
    /// Makes the geometry of evenly spaced cameras that need no correction.
    static ArrayGeometry regular(Size grid);

    /// Returns the distance from the first row to the last, or 1 if there is only one.
    float height() const { return grid.height > 1 ? cameras.back().place.y : 1; }
    /// Returns the pairs that a view is blended from, the heaviest first. Their weights sum to 1, and change smoothly
    /// wherever the pairs would draw different pictures.
    std::vector<PairWeight> pairs_near(const Camera& camera) const;

    Size grid;                         ///< Columns and rows.
    std::vector<ArrayCamera> cameras;  ///< Row by row, from the top left.
    Point
        margin{};  ///< The widest strips at the sides, and at the top and bottom, that an aligned camera leaves empty.
    float typical_disparity = 0;  ///< That of most matched points, for each unit of position.
    bool measured = false;        ///< False if any two neighbours did not match.
};

}  // namespace midview
