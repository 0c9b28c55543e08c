// Glasses-free displays: the built-in Looking Glass models, their quilts, and the geometry of their lenses.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/geometry.hpp"
#include "render/display/settings.hpp"

namespace midview {

/// Each of these overrides is 0, for the panel's own value, or at least this large.
inline constexpr float kLeastViewAspect = 0.1f;
inline constexpr float kLeastLensPitch = 0.5f;
inline constexpr float kLeastLensSlope = 0.01f;

/// The offsets of the red, green and blue sub-pixels from a pixel's centre, in pixels, rightwards and upwards.
struct SubpixelCell {
    std::array<double, 3> x = {0, 1 / 3.0, 2 / 3.0};
    std::array<double, 3> y = {};
};

/// The geometry of a lenticular sheet. The phase under a lens, at x pixels from the left and y from the bottom, is (x +
/// lean * y) / pitch - centre.
struct Lenses {
    double pitch = 0;        ///< Pixels along a row from one lens to the next.
    double lean = 0;         ///< Pixels that a lens moves left for each row upwards.
    double centre = 0;       ///< The phase offset, in lenses.
    bool views_fall = true;  ///< Whether the view's number falls as the phase rises.
    std::vector<SubpixelCell> cells = {SubpixelCell{}};
    int cell_pattern = 0;  ///< How the cells alternate: CellPatternMode in visual.json.
};

/// Returns Lenses::pitch from the values in a visual.json. `lenses_per_inch` is measured perpendicular to the lenses.
double pitch_in_pixels(double lenses_per_inch, double slope, double dpi);

/// The contents of a visual.json, the calibration file that each Looking Glass unit carries.
struct PanelCalibration {
    Size screen;
    Lenses lenses;
};

/// Reads a visual.json. Throws an Error that names the file, the line if it is known, and the fault.
PanelCalibration read_visual_json(const std::string& path);

/// A multi-view display, with every value resolved. A quilt is one picture that holds all views as a grid of tiles.
struct Panel {
    Size screen;
    Size grid;  ///< The quilt's columns and rows.
    Size quilt;
    int views = 0;
    float aspect = 0;              ///< The aspect ratio of a view as it is shown.
    std::optional<Lenses> lenses;  ///< Always set for a lenticular display.
};

/// Returns the names of the built-in models, as --panel takes them.
std::vector<std::string> panel_names();

/// Resolves the model or visual.json that the settings name, and applies their overrides. Throws if the file cannot be
/// read or the values contradict each other.
Panel find_panel(const DisplaySettings& settings);

/// Returns the suffix that players expect on a file's stem, such as "_qs8x6a0.75". Most displays have none.
std::string name_suffix(const DisplaySettings& settings);

}  // namespace midview
