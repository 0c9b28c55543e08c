#include "render/display/lenses.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <optional>

#include "core/error.hpp"
#include "core/parameters.hpp"
#include "core/text_file.hpp"

namespace midview {
namespace {

using nlohmann::json;

constexpr std::size_t kMaxCells = 4;

/// A field holds its number bare or under "value". Without a fallback it must be there.
double number(const json& object, const std::string& key, Limits limits, std::optional<double> fallback = {}) {
    const auto field = object.find(key);
    if (field == object.end()) {
        if (fallback) return *fallback;
        throw Error("it has no \"{}\"", key);
    }
    const json& held = field->contains("value") ? field->at("value") : *field;
    if (!held.is_number()) throw Error("\"{}\" is not a number", key);
    const double value = held.get<double>();
    if (value < limits.min || value > limits.max) {
        throw Error("\"{}\" is {}, outside {} to {}", key, value, limits.min, limits.max);
    }
    return value;
}

bool is_set(const json& object, const std::string& key, bool fallback) {
    return number(object, key, {0, 1}, fallback) != 0;
}

SubpixelCell read_cell(const json& listed) {
    SubpixelCell cell;
    for (int channel = 0; channel < 3; ++channel) {
        cell.x[channel] = number(listed, fmt::format("{}OffsetX", "RGB"[channel]), {-4, 4});
        cell.y[channel] = number(listed, fmt::format("{}OffsetY", "RGB"[channel]), {-4, 4});
    }
    return cell;
}

PanelCalibration read_calibration(const json& root) {
    const double slope = number(root, "slope", {-1e6, 1e6});
    if (std::abs(slope) < 0.01) throw Error("\"slope\" is {}, so its lenses would lie along the rows", slope);
    const double mirror = is_set(root, "flipImageX", false) ? -1 : 1;

    PanelCalibration panel;
    panel.screen = {int(number(root, "screenW", {1, kMaxEyeSide})), int(number(root, "screenH", {1, kMaxEyeSide}))};
    Lenses& lenses = panel.lenses;
    lenses.pitch = pitch_in_pixels(number(root, "pitch", {1, 1e4}), slope, number(root, "DPI", {1, 1e4}));
    lenses.lean = mirror / slope;
    lenses.centre = number(root, "center", {-1e3, 1e3});
    lenses.views_fall = is_set(root, "invView", true);

    const json cells = root.value("subpixelCells", json::array());
    if (cells.empty()) {
        std::array<double, 3>& stripes = lenses.cells.front().x;
        for (double& offset : stripes) offset *= mirror;
        if (is_set(root, "flipSubp", false)) std::swap(stripes.front(), stripes.back());
        return panel;
    }
    if (!cells.is_array() || cells.size() > kMaxCells) {
        throw Error("\"subpixelCells\" is not a list of at most {} cells", kMaxCells);
    }
    lenses.cells.resize(cells.size());
    std::transform(cells.begin(), cells.end(), lenses.cells.begin(), read_cell);
    lenses.cell_pattern = int(number(root, "CellPatternMode", {0, 4}, 0));
    return panel;
}

}  // namespace

double pitch_in_pixels(double lenses_per_inch, double slope, double dpi) {
    return dpi / (lenses_per_inch * std::cos(std::atan(1 / slope)));
}

PanelCalibration read_visual_json(const std::string& path) {
    const std::string text = read_text_file(path, "a display's calibration");
    try {
        return read_calibration(json::parse(text, nullptr, /*allow_exceptions=*/true, /*ignore_comments=*/true));
    } catch (const std::exception& cause) {
        throw Error("--panel {}: {}; copy LKG_calibration/visual.json from the display's drive", path, cause.what());
    }
}

}  // namespace midview
