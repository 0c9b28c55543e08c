#include "media/formats/packing.hpp"

#include <algorithm>
#include <cmath>

namespace midview {
namespace {

constexpr double kNarrowestFullSideBySide = 2.5;
constexpr double kWidestFullTopBottom = 1.25;

/// Returns the pixel aspect ratio without the 2:1 or 1:2 that muxers write to signal stereo or half size. The layout
/// already accounts for that factor.
double true_pixel_aspect(const DecodedPicture& picture, Layout layout) {
    const bool half = layout == Layout::half_sbs || layout == Layout::half_tb;
    const double squeeze = layout == Layout::sbs || layout == Layout::half_sbs ? 2 : 0.5;
    return (half || picture.tag) && picture.pixel_aspect == squeeze ? 1 : picture.pixel_aspect;
}

/// Returns the lattice of every `step`th pixel of `whole`, from `start` on.
Lattice sublattice(const Lattice& whole, Size size, Offset start, Offset step) {
    return {size,
            whole.at(start.x, start.y),
            {whole.across.x * step.x, whole.across.y * step.x},
            {whole.down.x * step.y, whole.down.y * step.y}};
}

}  // namespace

bool same_axis(Layout a, Layout b) {
    const auto full = [](Layout layout) {
        return layout == Layout::half_sbs ? Layout::sbs : layout == Layout::half_tb ? Layout::tb : layout;
    };
    return full(a) == full(b);
}

Size display_size(Size stored, double pixel_aspect) {
    const auto stretched = [](int side, double factor) { return int(std::lround(std::min(side * factor, 1e9))); };
    return pixel_aspect >= 1 ? Size{stretched(stored.width, pixel_aspect), stored.height}
                             : Size{stored.width, stretched(stored.height, 1 / pixel_aspect)};
}

DecodedFrame pair_up(const DecodedPicture& left, const DecodedPicture& right) {
    DecodedFrame frame;
    frame.left = {left.raster, left.upright};
    frame.right = {right.raster, right.upright};
    frame.size = display_size(left.upright.size, left.pixel_aspect);
    frame.projection = left.projection;
    frame.convergence = left.convergence;
    frame.metadata = left.metadata;
    frame.time = left.time;
    frame.duration = left.duration;
    return frame;
}

Layout resolve_layout_size(const DecodedPicture& picture, const Packing& packing, bool video) {
    if (packing.size_stated || !video) return packing.layout;
    const Size size = picture.upright.size;
    const double shape = size.width * true_pixel_aspect(picture, packing.layout) / size.height;
    if (packing.layout == Layout::sbs && shape < kNarrowestFullSideBySide) return Layout::half_sbs;
    if (packing.layout == Layout::tb && shape > kWidestFullTopBottom) return Layout::half_tb;
    return packing.layout;
}

DecodedFrame split(const DecodedPicture& picture, Layout layout) {
    if (layout == Layout::checker) {
        // Every second row of a checkerboard holds interleaved columns. The rows between are not used.
        DecodedPicture even_rows = picture;
        const Size size = picture.upright.size;
        even_rows.upright = sublattice(picture.upright, {size.width, size.height / 2}, {}, {1, 2});
        DecodedFrame frame = split(even_rows, Layout::columns);
        frame.left.phase_y = frame.right.phase_y = 0.25f;
        frame.size.height *= 2;
        return frame;
    }
    const Size whole = picture.upright.size;
    const bool sideways = layout == Layout::sbs || layout == Layout::half_sbs || layout == Layout::columns;
    const bool interleaved = layout == Layout::rows || layout == Layout::columns;
    const Size stored = sideways ? Size{whole.width / 2, whole.height} : Size{whole.width, whole.height / 2};

    const auto along = [&](int distance, int other) {
        return sideways ? Offset{distance, other} : Offset{other, distance};
    };
    const int second_start = interleaved ? 1 : ceil_div(sideways ? whole.width : whole.height, 2);
    const Offset step = along(interleaved ? 2 : 1, 1);

    DecodedFrame frame = pair_up(picture, picture);
    frame.convergence = 0;  // It belongs to an MPO's two pictures, and not to the halves of one.
    frame.left.lattice = sublattice(picture.upright, stored, {}, step);
    frame.right.lattice = sublattice(picture.upright, stored, along(second_start, 0), step);
    if (interleaved) {
        (sideways ? frame.left.phase_x : frame.left.phase_y) = 0.25f;
        (sideways ? frame.right.phase_x : frame.right.phase_y) = -0.25f;
    }
    const bool squeezed = layout != Layout::sbs && layout != Layout::tb;
    const Offset stretch = along(squeezed ? 2 : 1, 1);
    frame.size =
        display_size({stored.width * stretch.x, stored.height * stretch.y}, true_pixel_aspect(picture, layout));
    return frame;
}

Rect frame_packing_gap(Size size) {
    // The gap is as high as the vertical blanking of the eye's video mode.
    constexpr Rect kGaps[] = {{0, 480, 640, 45},  {0, 480, 720, 45},   {0, 576, 720, 49},
                              {0, 720, 1280, 30}, {0, 1080, 1920, 45}, {0, 2160, 3840, 90}};
    for (const Rect& gap : kGaps) {
        // Encoders pad an odd height, to at most a whole number of macroblocks.
        const int height = 2 * gap.y + gap.height;
        if (size.width == gap.width && height <= size.height && size.height <= round_up(height, 16)) return gap;
    }
    return {};
}

DecodedFrame split_around(const DecodedPicture& picture, Rect gap) {
    const Size eye{gap.width, gap.y};
    DecodedFrame frame = pair_up(picture, picture);
    frame.left.lattice = sublattice(picture.upright, eye, {}, {1, 1});
    frame.right.lattice = sublattice(picture.upright, eye, {0, gap.y + gap.height}, {1, 1});
    frame.size = display_size(eye, true_pixel_aspect(picture, Layout::tb));
    return frame;
}

}  // namespace midview
