#include "rig/resample.hpp"

#include <algorithm>

#include "core/for_each_pixel.hpp"
#include "vision/imgproc/interpolate.hpp"

namespace midview {
namespace {

/// How far outside the source its edge is repeated before the backdrop takes over.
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
struct Resample {
    ImageView<const Rgba> source;
    EyeCorrection correction;
    bool through_lens;
    ImageView<Rgba> output;

    MIDVIEW_HD Rgba sample(Point at) const {
        return reexposed(interpolate<Kernel>(source, at), correction.colour.gain, correction.colour.lift);
    }

    MIDVIEW_HD void operator()(int x, int y) const {
        const Point ray = correction.map.ray_of_pixel({float(x), float(y)});
        const Point at = through_lens ? correction.map.lens.project(ray) : ray;
        // In this order of arguments, a position that is not a number ends up at the edge too.
        const auto confine = [](float position, int size) {
            return std::min(float(size - 1) + kEdgeReach, std::max(-kEdgeReach, position));
        };
        const Point near{confine(at.x, source.width), confine(at.y, source.height)};
        const Backdrop& backdrop = correction.backdrop;
        const bool outside = (near.x != at.x || near.y != at.y) && backdrop.left.contains(x + backdrop.disparity, y);
        output(x, y) = outside ? backdrop.left(x + backdrop.disparity, y) : sample(near);
    }
};

}  // namespace

ImageView<const Rgba> correct_eye(const Device& device, ImageView<const Rgba> source, const EyeCorrection& correction,
                                  Image<Rgba>& room) {
    const bool moves = correction.map != EyeMap{};
    if (!moves && correction.colour == ColourMatch{}) return source;
    const Size size = source.size();
    const ImageView<Rgba> output = room.resize(device, size);
    const bool through_lens = correction.map.lens != Lens{};
    if (!moves) {
        for_each_pixel(device, size, Recolour{source, correction.colour, output});
    } else if (correction.resampling == Resampling::bilinear) {
        for_each_pixel(device, size, Resample<Bilinear>{source, correction, through_lens, output});
    } else {
        for_each_pixel(device, size, Resample<Bicubic>{source, correction, through_lens, output});
    }
    return output;
}

}  // namespace midview
