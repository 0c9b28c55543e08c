// Glasses-free displays: their quilts and lenses.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "render/display/lenses.hpp"
#include "render/display/settings.hpp"

namespace midview {

struct Panel {
    Size screen;
    Size grid;  ///< Columns and rows of its quilt.
    Size quilt;
    int views = 0;
    float aspect = 0;              ///< Of a view as it is shown.
    std::optional<Lenses> lenses;  ///< Always there for a lenticular display.
};

std::vector<std::string> panel_names();

/// The model or visual.json that the settings name, with their own values in place of its. It may read the file.
/// Throws if that fails, or if the values do not go together.
Panel find_panel(const DisplaySettings& settings);

/// What players expect at the end of the file's stem, such as "_qs8x6a0.75"; empty for most displays.
std::string name_suffix(const DisplaySettings& settings);

}  // namespace midview
