// How a sheet of lenses lies on a panel's sub-pixels.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "core/geometry.hpp"

namespace midview {

/// Where the red, green and blue sub-pixels lie from a pixel's centre, in pixels, rightwards and upwards.
struct SubpixelCell {
    std::array<double, 3> x = {0, 1 / 3.0, 2 / 3.0};
    std::array<double, 3> y = {};
};

/// The phase at a point x pixels from the left and y from the bottom is (x + lean * y) / pitch - centre.
struct Lenses {
    double pitch = 0;  ///< Pixels along a row from one lens to the next.
    double lean = 0;
    double centre = 0;
    bool views_fall = true;  ///< The view's number falls as the phase rises.
    std::vector<SubpixelCell> cells = {SubpixelCell{}};
    int cell_pattern = 0;  ///< CellPatternMode of visual.json.
};

/// From the figures of a visual.json: lenses per inch across their own direction, their slope, and pixels per inch.
double pitch_in_pixels(double lenses_per_inch, double slope, double dpi);

}  // namespace midview
