#include "render/display/test_card.hpp"

#include "core/for_each_pixel.hpp"

namespace midview {
namespace {

using namespace glsl;

/// Returns whether a digit's 3x5 glyph covers a cell. Each octal figure of a glyph is one row, from the top.
MIDVIEW_HD bool digit_covers(int digit, int x, int y) {
    constexpr int kGlyphs[] = {075557, 026227, 071747, 071717, 055711, 074717, 074757, 071111, 075757, 075717};
    return x < 3 && (kGlyphs[digit] >> (3 * (4 - y) + 2 - x) & 1) != 0;
}

/// Returns whether the centred number covers the point `at`, which runs from 0 to 1 across the tile.
MIDVIEW_HD bool number_covers(int number, vec2 at) {
    const int digits = number > 99 ? 3 : number > 9 ? 2 : 1;
    const ivec2 cell = ivec2(floor((at - 0.5f) * vec2(14, 12) + vec2(4 * digits - 1, 5) / 2.0f));
    if (cell.x < 0 || cell.x >= 4 * digits || cell.y < 0 || cell.y >= 5) return false;
    for (int place = digits - 1; place > cell.x / 4; --place) number /= 10;
    return digit_covers(number % 10, cell.x % 4, cell.y);
}

/// Paints one pixel of one tile. The launch grid stacks all tiles vertically, so `stack_row` gives both the view and
/// the row in it.
struct PaintCard {
    Views views;
    ImageView<Rgba> picture;

    MIDVIEW_HD void operator()(int x, int stack_row) const {
        const int index = stack_row / views.tile.y;
        const ivec2 pixel(x, stack_row - index * views.tile.y);
        const int camera = views.position_step < 0 ? views.count - 1 - index : index;
        const vec2 at = (vec2(pixel) + 0.5f) / vec2(views.tile);
        const bool on_mark = at.y > 0.85f && int(at.x * float(views.count)) == camera;
        const float hue = float(camera) / float(views.count);
        const vec3 background =
            0.15f + 0.35f * clamp(abs(fract(hue + vec3(0, 2, 1) / 3.0f) * 6.0f - 3.0f) - 1.0f, 0.0f, 1.0f);
        const ivec2 to = tile_corner(views, index) + pixel;
        picture(to.x, to.y) = to_pixel(vec4(on_mark || number_covers(camera + 1, at) ? vec3(1) : background, 0));
    }
};

}  // namespace

void paint_test_card(const Device& device, const Views& views, Image<Rgba>& picture) {
    picture.resize(device, to_size(views.picture));
    fill_bytes(device, picture, 0);
    for_each_pixel(device, {views.tile.x, views.tile.y * views.count}, PaintCard{views, picture});
}

}  // namespace midview
