// The calibration file that each Looking Glass unit carries.
#pragma once

#include <string>

#include "core/geometry.hpp"
#include "render/display/lenses.hpp"

namespace midview {

struct PanelCalibration {
    Size screen;
    Lenses lenses;
};

/// Throws an Error that names the file, the line if there is one, and what is wrong.
PanelCalibration read_visual_json(const std::string& path);

}  // namespace midview
