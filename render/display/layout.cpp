#include "render/display/layout.hpp"

#include <array>
#include <utility>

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

/// Enlarges the scaled content until its margins lie outside the window, and returns the pixel at which the window then
/// begins. `centred` is that pixel for no crop and no pan.
ivec2 aim_window(ivec2 window, ivec2 centred, const Crop& crop, Point pan, ivec2& scaled) {
    if (crop.margin == vec2(0) && crop.centre == vec2(0.5f) && pan == Point{}) return centred;
    const vec2 zooms = vec2(window) / (vec2(scaled) * (1.0f - 2.0f * crop.margin));
    scaled = ivec2(glm::ceil(vec2(scaled) * max(max(zooms.x, zooms.y), 1.0f)));
    const vec2 least = crop.margin * vec2(scaled), most = max(vec2(scaled - window) - least, least);
    const vec2 aimed = clamp(crop.centre * vec2(scaled) - vec2(window) / 2.0f, least, most);
    const vec2 moved(pan.x, pan.y);
    return clamp(rounded(mix(aimed, mix(least, most, step(0.0f, moved)), abs(moved))), ivec2(0), scaled - window);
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

ViewLayout lay_out(const Frame& source, const DisplaySettings& display, const Panel& panel, const Crop& crop) {
    ViewLayout layout;
    Views& views = layout.views;
    const float shown_aspect = set_tiles(views, source.size, display, panel);

    const vec2 frame = to_vector(source.size);
    const float wider = frame.x / frame.y / shown_aspect;
    const bool widths_meet = (wider > 1) != fills_display(display);
    const vec2 covered = vec2(views.tile) * (widths_meet ? vec2(1, 1 / wider) : vec2(wider, 1));
    if (max(covered.x, covered.y) > 2 * kMaxPictureSide) {
        throw UsageError("--framing crop would enlarge this {}x{} source too far; use --framing fit", source.size.width,
                         source.size.height);
    }
    const vec2 scale = covered / frame;
    ivec2 scaled = max(rounded(vec2(to_vector(source.content.size())) * scale), 1);
    ivec2 corner = rounded((vec2(views.tile) - covered) / 2.0f + vec2(source.content.x, source.content.y) * scale);
    corner = clamp(corner, 1 - scaled, views.tile - 1);

    views.margin = max(corner, 0);
    views.window = min(corner + scaled, views.tile) - views.margin;
    const ivec2 start = aim_window(views.window, views.margin - corner, crop, display.pan, scaled);
    views.crop = float(start.x);
    views.eye_width = scaled.x;
    views.eye_height = views.window.y;
    layout.scaled = to_size(scaled);
    layout.first_row = start.y;
    layout.scale = float(scaled.x) / float(source.content.width);
    views.reach = max(float(max(abs(source.range.min), abs(source.range.max))) * layout.scale, 1.0f);
    return layout;
}

ViewLayout stacked(ViewLayout layout, int count) {
    Views& views = layout.views;
    views.count = count;
    views.grid = {1, count};
    views.tile = views.window;
    views.margin = {0, 0};
    views.picture = views.grid * views.tile;
    views.upwards = 0;
    return layout;
}

CameraRow CameraRow::part(int first, int count, int all) const {
    if (all == 1) return *this;
    CameraRow cameras = *this;
    const float step = span / float(all - 1);
    cameras.span = step * float(count - 1);
    cameras.middle.x += step * float(first) + (cameras.span - span) / 2;
    return cameras;
}

void place_cameras(ViewLayout& layout, const CameraRow& cameras, const Frame& source) {
    // From here on, lengths are in the source's baselines, and places count from its left eye.
    const Camera origin = source.eye(Side::left).camera;
    const float baseline = source.baseline();
    const vec3 middle = vec3(cameras.middle.x - origin.x, cameras.middle.y - origin.y, cameras.middle.z) / baseline;
    const float span = cameras.span / baseline, convergence = cameras.convergence * baseline;
    const vec2 scale = vec2(to_vector(layout.scaled)) / vec2(to_vector(source.content.size()));

    Views& views = layout.views;
    const bool several = views.count > 1;
    views.first_position = several ? middle.x - span / 2 : middle.x;
    views.position_step = several ? span / float(views.count - 1) : 0;
    views.eye_spacing = source.has_two_cameras() ? 1 : 0;
    views.convergence = convergence * layout.scale;
    layout.depth_strength = std::abs(cameras.span);

    // Whichever eyes a view is drawn from, it shows the plane of convergence as the viewpoint 0.5,0,0 sees it.
    const vec2 to_origin = vec2(origin.x + baseline / 2 - 0.5f, origin.y) * cameras.convergence * scale;
    views.crop -= to_origin.x;
    views.on_baseline = middle.y == 0 && middle.z == 0 && to_origin.y == 0;
    if (!views.on_baseline) {
        views.crop_top = float(std::exchange(layout.first_row, 0)) - to_origin.y;
        views.eye_height = layout.scaled.height;
    }
    views.eye_texel = 1.0f / vec2(2 * views.eye_width, views.eye_height);
    if (views.count * std::max(views.eye_height, views.tile.y) > kMostStackedRows) {
        throw UsageError(
            "--quilt-grid {}x{} makes {} views of {} rows each, and {} rows in all is the most; use a squarer grid",
            views.grid.x, views.grid.y, views.count, std::max(views.eye_height, views.tile.y), kMostStackedRows);
    }

    // The picture shrinks as the camera comes closer to the plane of convergence, so that this plane keeps its size.
    constexpr float kLeastShareOfDistance = 0.1f;
    const Optics& optics = cameras.optics;
    const float infinity = optics.infinity * baseline, nearness = convergence - infinity;
    const float focal = std::max(optics.focal - middle.z * nearness, kLeastShareOfDistance * optics.focal);
    const float forward = middle.z == 0 ? 0 : middle.z / focal;
    const vec2 in_content = vec2(to_vector(source.size)) / 2.0f + vec2(optics.centre.x, optics.centre.y) -
                            vec2(source.content.x, source.content.y);
    const vec2 centre = in_content * scale - vec2(0.5f, 0.5f + views.crop_top);
    views.infinity = infinity * scale.x;
    views.forward = forward / scale.x;
    views.parallax = views.forward * centre + vec2(0, middle.y * (1 + forward * nearness) * scale.y / scale.x);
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
