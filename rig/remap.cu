#include "rig/remap.hpp"

#include <algorithm>

#include "core/for_each_pixel.hpp"
#include "vision/imgproc/interpolate.hpp"

namespace midview {
namespace {

/// How many pixels outside the source its border is replicated before the BorderFill takes over.
constexpr float kEdgeReach = 2;

struct Recolour {
    ImageView<const Rgba> source;
    ColourMatch colour;
    ImageView<Rgba> output;

    MIDVIEW_HD void operator()(int x, int y) const {
        const Rgba pixel = source(x, y);
        output(x, y) = reexposed({float(pixel.r), float(pixel.g), float(pixel.b)}, colour.gain, colour.lift);
    }
};

template <class Kernel>
struct Remap {
    ImageView<const Rgba> source;
    EyeCorrection correction;
    bool through_lens;
    ImageView<Rgba> output;

    MIDVIEW_HD Rgba sample(Point at) const {
        return reexposed(interpolate<Kernel>(source, at), correction.colour.gain, correction.colour.lift);
    }

    MIDVIEW_HD void operator()(int x, int y) const {
        Point ray = correction.map.ray_of_pixel({float(x), float(y)});
        if (correction.map.fisheye) ray = (*correction.map.fisheye)(ray);
        const Point at = through_lens ? correction.map.lens.project(ray) : ray;
        // With the arguments in this order, a position that is NaN is also confined to the border.
        const auto confine = [](float position, int size) {
            return std::min(float(size - 1) + kEdgeReach, std::max(-kEdgeReach, position));
        };
        const Point near{confine(at.x, source.width), confine(at.y, source.height)};
        const BorderFill& border_fill = correction.border_fill;
        const bool outside =
            (near.x != at.x || near.y != at.y) && border_fill.left.contains(x + border_fill.disparity, y);
        output(x, y) = outside ? border_fill.left(x + border_fill.disparity, y) : sample(near);
    }
};

}  // namespace

SharedImage<Rgba> remap_eye(const Device& device, const SharedImage<Rgba>& source, const EyeCorrection& correction,
                            ImagePool<Rgba>& pool) {
    const bool moves = correction.map != EyeMap{};
    if (!moves && correction.colour == ColourMatch{}) return source;
    const Size size = source.size();
    SharedImage<Rgba> corrected;
    const ImageView<Rgba> output = corrected.allocate(pool, device, size);
    const bool through_lens = correction.map.lens != Lens{};
    if (!moves) {
        for_each_pixel(device, size, Recolour{source, correction.colour, output});
    } else if (correction.resampling == Resampling::bilinear) {
        for_each_pixel(device, size, Remap<Bilinear>{source, correction, through_lens, output});
    } else {
        for_each_pixel(device, size, Remap<Bicubic>{source, correction, through_lens, output});
    }
    return corrected;
}

SharedImage<Rgba> flip_eye(const Device& device, const SharedImage<Rgba>& eye, Flip flip, ImagePool<Rgba>& pool) {
    const Homography mirror{{{-1, 0, float(eye.width - 1)}, {0, 1, 0}, {0, 0, 1}}};
    const Homography upend{{{1, 0, 0}, {0, -1, float(eye.height - 1)}, {0, 0, 1}}};
    const Homography map = (flip.horizontal ? mirror : Homography{}) * (flip.vertical ? upend : Homography{});
    return remap_eye(device, eye, {.map = {map, {}}, .resampling = Resampling::bilinear}, pool);
}

}  // namespace midview
