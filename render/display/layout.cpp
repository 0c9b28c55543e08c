#include "render/display/layout.hpp"

#include <array>

#include "core/error.hpp"

namespace midview {
namespace {

using namespace glsl;

/// Stages run over all views stacked one below the other, and a CUDA grid holds no more rows than this.
constexpr int kMostStackedRows = 65535 * 8;

/// Sets the grid, the tile and the picture, and returns the aspect at which a tile is shown.
float set_tiles(Views& views, Size frame, const DisplaySettings& display, const Panel& panel) {
    if (is_multi_view(display.kind)) {
        views.picture = to_vector(panel.quilt);
        views.grid = to_vector(panel.grid);
        views.tile = views.picture / views.grid;
        views.count = panel.views;
        views.upwards = 1;
        return panel.aspect;
    }
    const ivec2 shown = to_vector(display.size.empty() ? frame : display.size);
    const bool single = !has_several_views(display.kind);
    const bool stacked = display.kind == Display::top_bottom || display.kind == Display::half_top_bottom;
    const bool half = display.kind == Display::half_side_by_side || display.kind == Display::half_top_bottom;
    views.grid = single ? ivec2(1, 1) : stacked ? ivec2(1, 2) : ivec2(2, 1);
    views.tile = half ? max(shown / views.grid, 1) : shown;
    views.picture = views.grid * views.tile;
    views.count = single ? 1 : 2;
    return float(shown.x) / float(shown.y);
}

ivec2 rounded(vec2 value) {
    return ivec2(floor(value + 0.5f));
}

using Matrix = std::array<std::array<float, 3>, 3>;

/// Dubois's matrices for the left and the right eye, in the order of Glasses. Rows give the output's red, green and
/// blue.
constexpr std::array<std::array<Matrix, 2>, 3> kDubois = {{
    {{{{{0.437f, 0.449f, 0.164f}, {-0.062f, -0.062f, -0.024f}, {-0.048f, -0.050f, -0.017f}}},
      {{{-0.011f, -0.032f, -0.007f}, {0.377f, 0.761f, 0.009f}, {-0.026f, -0.093f, 1.234f}}}}},
    {{{{{-0.062f, -0.158f, -0.039f}, {0.284f, 0.668f, 0.143f}, {-0.015f, -0.027f, 0.021f}}},
      {{{0.529f, 0.705f, 0.024f}, {-0.016f, -0.015f, -0.065f}, {0.009f, 0.075f, 0.937f}}}}},
    {{{{{1.062f, -0.205f, 0.299f}, {-0.026f, 0.908f, 0.068f}, {-0.038f, -0.173f, 0.022f}}},
      {{{-0.016f, -0.123f, -0.017f}, {0.006f, 0.062f, -0.017f}, {0.094f, 0.185f, 0.911f}}}}},
}};

void set_anaglyph(Composition& how, Glasses glasses) {
    const auto& [left, right] = kDubois.at(std::size_t(glasses));
    how.method = kAnaglyph;
    for (int row = 0; row < 3; ++row) {
        how.from_left[row] = {left[row][0], left[row][1], left[row][2], 0};
        how.from_right[row] = {right[row][0], right[row][1], right[row][2], 0};
    }
}

void set_weave(Composition& how, const DisplaySettings& display) {
    how.method = kInterleaved;
    how.weave = {display.kind != Display::rows, display.kind != Display::columns};
    how.parity = (display.screen_x * how.weave.x + display.screen_y * how.weave.y) & 1;
}

void set_lenticular(Composition& how, const Panel& panel, float blend) {
    const std::array<ivec4, 5> patterns = {{{0, 0, 0, 0}, {1, 1, 1, 0}, {1, 0, 1, 0}, {2, 1, 3, 0}, {0, 1, 1, 0}}};
    const Lenses& lenses = panel.lenses.value();
    const double direction = lenses.views_fall ? -1 : 1;
    const double across = direction / lenses.pitch;
    how.method = kLenticular;
    how.size = to_vector(panel.screen);
    how.phase_gradient = vec2(across, across * lenses.lean);
    how.phase_origin = float(-direction * lenses.centre);
    how.blend_steepness = 1 / max(blend, 1e-4f);
    how.cell_pattern = patterns.at(lenses.cell_pattern);
    for (std::size_t index = 0; index < std::size(how.cell_phases); ++index) {
        const SubpixelCell& cell = lenses.cells[index % lenses.cells.size()];
        for (int k = 0; k < 3; ++k) how.cell_phases[index][k] = float(across * (cell.x[k] + lenses.lean * cell.y[k]));
    }
}

}  // namespace

ViewLayout lay_out(const Frame& source, const DisplaySettings& display, const Panel& panel) {
    ViewLayout layout;
    Views& views = layout.views;
    const float shown_aspect = set_tiles(views, source.size, display, panel);

    if (views.count * views.tile.y > kMostStackedRows) {
        throw UsageError(
            "--quilt-grid {}x{} makes {} views of {} rows each, and {} rows in all is the most; use a squarer grid",
            views.grid.x, views.grid.y, views.count, views.tile.y, kMostStackedRows);
    }

    const vec2 frame = to_vector(source.size);
    const float wider = frame.x / frame.y / shown_aspect;
    const bool widths_meet = (wider > 1) == (display.framing == Framing::fit);
    const vec2 covered = vec2(views.tile) * (widths_meet ? vec2(1, 1 / wider) : vec2(wider, 1));
    if (max(covered.x, covered.y) > 2 * kMaxPictureSide) {
        throw UsageError("--framing crop would enlarge this {}x{} source too far; use --framing fit", source.size.width,
                         source.size.height);
    }
    const vec2 scale = covered / frame;
    const ivec2 scaled = max(rounded(vec2(to_vector(source.content.size())) * scale), 1);
    ivec2 corner = rounded((vec2(views.tile) - covered) / 2.0f + vec2(source.content.x, source.content.y) * scale);
    corner = clamp(corner, 1 - scaled, views.tile - 1);

    views.margin = max(corner, 0);
    views.window = min(corner + scaled, views.tile) - views.margin;
    views.crop = float(views.margin.x - corner.x);
    views.eye_width = scaled.x;
    views.eye_texel = 1.0f / vec2(2 * scaled.x, views.window.y);
    layout.scaled = to_size(scaled);
    layout.first_row = views.margin.y - corner.y;
    layout.scale = float(scaled.x) / float(source.content.width);
    views.reach = max(float(max(abs(source.range.min), abs(source.range.max))) * layout.scale, 1.0f);
    return layout;
}

void place_cameras(ViewLayout& layout, CameraRow cameras) {
    Views& views = layout.views;
    const bool several = views.count > 1;
    views.first_position = several ? cameras.middle - cameras.span / 2 : cameras.middle;
    views.position_step = several ? cameras.span / float(views.count - 1) : 0;
    layout.depth_strength = std::abs(cameras.span);
    views.convergence = cameras.convergence * layout.scale;
}

std::optional<Composition> composition_for(const ViewLayout& layout, DisparityRange range,
                                           const DisplaySettings& display, const Panel& panel) {
    Composition how{};
    how.size = layout.views.tile;
    how.views_texel = 1.0f / vec2(layout.views.picture);
    switch (display.kind) {
        case Display::anaglyph:
            set_anaglyph(how, display.glasses);
            return how;
        case Display::rows:
        case Display::columns:
        case Display::checker:
            set_weave(how, display);
            return how;
        case Display::lenticular:
            set_lenticular(how, panel, display.view_blend);
            return how;
        case Display::rgbd:
            how.method = kBesideDepth;
            how.size.x *= 2;
            how.depth_ends = vec2(range.min, max(range.max, range.min + 1)) * (layout.scale * kSubpixels);
            return how;
        default:
            return std::nullopt;
    }
}

std::optional<ViewPixel> view_pixel_at(const Views& views, const std::optional<Composition>& composition, ivec2 pixel) {
    if (composition) {
        const ivec2 in_tile = composition->method == kBesideDepth ? ivec2(pixel.x % views.tile.x, pixel.y)
                                                                  : pixel * views.tile / composition->size;
        pixel = tile_corner(views, (views.count - 1) / 2) + in_tile;
    }
    for (int index = 0; index < views.count; ++index) {
        const ivec2 at = pixel - view_number(views, index).corner;
        if (at == clamp(at, ivec2(0), views.window - 1)) return ViewPixel{index, at};
    }
    return std::nullopt;
}

}  // namespace midview
