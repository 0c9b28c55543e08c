#include "render/display/panel.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <string_view>

#include "core/error.hpp"

namespace midview {
namespace {

struct Model {
    std::string_view name;
    Size screen;
    Size grid;
    Size quilt;
};

/// Looking Glass's standard quilt for each model. A visual.json uses the first model with the same screen size.
constexpr std::array<Model, 10> kModels = {{
    {"portrait", {1536, 2048}, {8, 6}, {3360, 3360}},
    {"go", {1440, 2560}, {11, 6}, {4092, 4092}},
    {"16-landscape", {3840, 2160}, {7, 7}, {5999, 5999}},
    {"16-portrait", {2160, 3840}, {11, 6}, {5995, 6000}},
    {"32-landscape", {7680, 4320}, {7, 7}, {8190, 8190}},
    {"32-portrait", {4320, 7680}, {11, 6}, {8184, 8184}},
    {"65", {7680, 4320}, {8, 9}, {8192, 8192}},
    {"8.9", {2560, 1600}, {5, 9}, {4096, 4096}},
    {"15.6", {3840, 2160}, {5, 9}, {4096, 4096}},
    {"8k", {7680, 4320}, {5, 9}, {8192, 8192}},
}};

Panel panel_of(const Model& model) {
    return {.screen = model.screen, .grid = model.grid, .quilt = model.quilt, .lenses = {}};
}

Panel named_panel(const std::string& name) {
    std::string known;
    for (const Model& model : kModels) {
        known += fmt::format("{}, ", model.name);
        if (model.name != name) continue;
        Panel panel = panel_of(model);
        // These are the vendor's template values. A real unit needs its own visual.json.
        if (name == "portrait") panel.lenses = Lenses{pitch_in_pixels(52, -7, 324), -1 / 7.0, 0.5};
        return panel;
    }
    std::error_code ignored;
    if (!name.ends_with(".json") && !std::filesystem::exists(name, ignored)) {
        throw UsageError("--panel {}: expected one of {}or a visual.json", name, known);
    }
    const PanelCalibration unit = read_visual_json(name);
    const auto model =
        std::find_if(kModels.begin(), kModels.end(), [&](const Model& m) { return m.screen == unit.screen; });
    Panel panel = panel_of(model == kModels.end() ? kModels.front() : *model);
    panel.screen = unit.screen;
    panel.lenses = unit.lenses;
    return panel;
}

void set_views(Panel& panel, const PanelOverrides& overrides) {
    if (!overrides.quilt_size.empty()) panel.quilt = overrides.quilt_size;
    if (!overrides.quilt_grid.empty()) {
        panel.grid = overrides.quilt_grid;
    } else if (overrides.views > 0) {
        // Choose the squarest grid that the views fill exactly. If that is too oblong, leave some tiles empty.
        const int side = int(std::sqrt(overrides.views));
        int rows = side;
        while (overrides.views % rows != 0) --rows;
        if (2 * rows < side) rows = side;
        panel.grid = {ceil_div(overrides.views, rows), rows};
    }
    const Size grid = panel.grid;
    const int tiles = int(grid.area());
    panel.views = overrides.views > 0 ? overrides.views : tiles;
    if (panel.views > kMaxViews) {
        throw UsageError("--quilt-grid {}x{} has {} views; the most is {}", grid.width, grid.height, tiles, kMaxViews);
    }
    if (panel.views > tiles) {
        throw UsageError("--views {} do not fit in --quilt-grid {}x{}", panel.views, grid.width, grid.height);
    }
    if (panel.quilt.width < grid.width || panel.quilt.height < grid.height) {
        throw UsageError("--quilt-size {}x{} is too small for a grid of {}x{}", panel.quilt.width, panel.quilt.height,
                         grid.width, grid.height);
    }
}

void set_lenses(Panel& panel, const DisplaySettings& settings) {
    const PanelOverrides& overrides = settings.overrides;
    if (overrides.lens_pitch > 0 && overrides.lens_pitch < kLeastLensPitch) {
        throw UsageError("--lens-pitch {}: the least is 0.5", overrides.lens_pitch);
    }
    if (overrides.lens_slope != 0 && std::abs(overrides.lens_slope) < kLeastLensSlope) {
        throw UsageError("--lens-slope {}: such lenses would lie along the rows", overrides.lens_slope);
    }
    if (overrides.lens_pitch > 0) {
        // A pitch that is set by hand also discards the template's slope and centre.
        if (!panel.lenses || settings.panel == "portrait") panel.lenses = Lenses{};
        panel.lenses->pitch = overrides.lens_pitch;
    }
    if (!panel.lenses) {
        throw UsageError("--panel {}: each unit's lenses lie differently; name its visual.json, or set --lens-pitch",
                         settings.panel);
    }
    if (overrides.lens_slope != 0) panel.lenses->lean = 1.0 / overrides.lens_slope;
    panel.lenses->centre += overrides.lens_centre;
}

}  // namespace

std::vector<std::string> panel_names() {
    std::vector<std::string> names;
    names.reserve(kModels.size());
    for (const Model& model : kModels) names.emplace_back(model.name);
    return names;
}

Panel find_panel(const DisplaySettings& settings) {
    Panel panel = named_panel(settings.panel);
    if (!settings.size.empty()) panel.screen = settings.size;
    const float aspect = settings.overrides.view_aspect;
    if (aspect > 0 && aspect < kLeastViewAspect) throw UsageError("--view-aspect {}: the least is 0.1", aspect);
    panel.aspect = aspect > 0 ? aspect : float(panel.screen.width) / float(panel.screen.height);
    set_views(panel, settings.overrides);
    if (settings.kind == Display::lenticular) set_lenses(panel, settings);
    return panel;
}

std::string name_suffix(const DisplaySettings& settings) {
    if (settings.kind == Display::rgbd) return "_RGBD";
    if (settings.kind != Display::quilt) return "";
    const Panel panel = find_panel(settings);
    return fmt::format("_qs{}x{}a{:g}", panel.grid.width, panel.grid.height, panel.aspect);
}

}  // namespace midview
