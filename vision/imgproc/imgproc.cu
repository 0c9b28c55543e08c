#include "vision/imgproc/imgproc.hpp"

#include <algorithm>
#include <cmath>

#include "core/for_each_pixel.hpp"

namespace midview {
namespace {

struct ConvertToGrey {
    ImageView<const Rgba> colour;
    ImageView<Grey> grey;

    MIDVIEW_HD void operator()(int x, int y) const { grey(x, y) = luma(colour(x, y)); }
};

struct AddAlpha {
    ImageView<const Rgb> packed;
    ImageView<Rgba> colour;

    MIDVIEW_HD void operator()(int x, int y) const { colour(x, y) = opaque(packed(x, y)); }
};

template <class T>
struct Mirror {
    ImageView<const T> image;
    ImageView<T> mirrored;

    MIDVIEW_HD void operator()(int x, int y) const { mirrored(x, y) = image(image.width - 1 - x, y); }
};

/// The tent filter for any step. Taps outside the picture are left out.
struct ResizeTent {
    ImageView<const Rgba> from;
    ImageView<Rgba> to;
    Point step;

    /// The taps of one output pixel along one axis.
    struct Taps {
        MIDVIEW_HD Taps(int index, float step, int size) : centre((float(index) + 0.5f) * step - 0.5f) {
            const float radius = std::max(step, 1.0f);
            falloff = 1 / radius;
            first = std::max(int(centre - radius + 1), 0);
            last = std::min(int(centre + radius), size - 1);
        }
        MIDVIEW_HD float weight(int tap) const { return 1 - fabsf(float(tap) - centre) * falloff; }

        float centre, falloff;
        int first, last;
    };

    MIDVIEW_HD void operator()(int x, int y) const {
        const Taps columns(x, step.x, from.width), rows(y, step.y, from.height);
        float red = 0, green = 0, blue = 0, white = 0;
        for (int v = rows.first; v <= rows.last; ++v) {
            for (int u = columns.first; u <= columns.last; ++u) {
                const float weight = columns.weight(u) * rows.weight(v);
                const Rgba pixel = from(u, v);
                red += float(pixel.r) * weight;
                green += float(pixel.g) * weight;
                blue += float(pixel.b) * weight;
                white += 255 * weight;
            }
        }
        const auto level = [white](float sum) {
            return Grey(floorf(std::clamp(sum / white, 0.0f, 1.0f) * 255 + 0.5f));
        };
        to(x, y) = {level(red), level(green), level(blue), 255};
    }
};

/// Shrinks by a whole step, in integers, with the border replicated. It writes all forms of a level in one pass. A
/// `kStep` other than 0 fixes the step at compile time, which lets the loops unroll.
template <Filter kFilter, int kStep>
struct ResizeByWholeStep {
    ImageView<const Rgba> from;
    int any_step;
    ImageView<Rgba> colour;
    ImageView<Grey> grey;
    ImageView<Shade> shades;

    MIDVIEW_HD void operator()(int x, int y) const {
        constexpr bool kTent = kFilter == Filter::tent;
        const int step = kStep > 0 ? kStep : any_step;
        const int margin = kTent ? step / 2 : 0;
        const auto weight = [step](int offset) { return kTent ? 2 * step - std::abs(2 * offset + 1 - step) : 1; };
        Channels sums{};
        int lumas = 0;
        for (int dy = -margin; dy < step + margin; ++dy) {
            const Rgba* row = from.row(clamp_index(y * step + dy, from.height));
            Channels in_row{};
            for (int dx = -margin; dx < step + margin; ++dx) {
                const Rgba& tap = row[clamp_index(x * step + dx, from.width)];
                in_row += channels(tap) * weight(dx);
                lumas += luma(tap);
            }
            sums += in_row * weight(dy);
        }
        const int area = step * step;
        const auto mean = [area](int sum) {
            return Grey(kTent ? int(lrintf(float(sum) * (1 / float(4 * area * area)))) : (sum + area / 2) / area);
        };
        const Rgba pixel{mean(sums[0]), mean(sums[1]), mean(sums[2]), 255};
        colour(x, y) = pixel;
        grey(x, y) = luma(pixel);
        if constexpr (!kTent) shades(x, y) = Shade((lumas << kShadeBits) / area);
    }
};

template <Filter kFilter>
void resize_by_whole_step(const Device& device, ImageView<const Rgba> from, int step, ImageView<Rgba> colour,
                          ImageView<Grey> grey, ImageView<Shade> shades) {
    if (step == 2)
        return for_each_pixel(device, grey.size(), ResizeByWholeStep<kFilter, 2>{from, step, colour, grey, shades});
    for_each_pixel(device, grey.size(), ResizeByWholeStep<kFilter, 0>{from, step, colour, grey, shades});
}

template <class T>
struct ResizeNearest {
    ImageView<const T> from;
    ImageView<T> to;

    MIDVIEW_HD void operator()(int x, int y) const {
        int value = from((2 * x + 1) * from.width / (2 * to.width), (2 * y + 1) * from.height / (2 * to.height));
        if constexpr (std::is_same_v<T, Disparity>) {
            constexpr int kLimit = kMaxDisparity * kSubpixels;
            if (value != kUnknownDisparity) value = std::clamp(value * to.width / from.width, -kLimit, +kLimit);
        }
        to(x, y) = T(value);
    }
};

}  // namespace

void convert_to_grey(const Device& device, ImageView<const Rgba> colour, ImageView<Grey> grey) {
    for_each_pixel(device, grey.size(), ConvertToGrey{colour, grey});
}

void add_alpha(const Device& device, ImageView<const Rgb> packed, ImageView<Rgba> colour) {
    for_each_pixel(device, colour.size(), AddAlpha{packed, colour});
}

template <class T>
void mirror(const Device& device, ImageView<const T> image, ImageView<T> mirrored) {
    for_each_pixel(device, image.size(), Mirror<T>{image, mirrored});
}

template void mirror(const Device&, ImageView<const Grey>, ImageView<Grey>);
template void mirror(const Device&, ImageView<const Rgba>, ImageView<Rgba>);
template void mirror(const Device&, ImageView<const Disparity>, ImageView<Disparity>);

void resize(const Device& device, ImageView<const Rgba> from, ImageView<Rgba> to, Point step) {
    if (step == Point{}) step = {float(from.width) / float(to.width), float(from.height) / float(to.height)};
    for_each_pixel(device, to.size(), ResizeTent{from, to, step});
}

void resize(const Device& device, ImageView<const Disparity> from, ImageView<Disparity> to) {
    for_each_pixel(device, to.size(), ResizeNearest<Disparity>{from, to});
}

void resize(const Device& device, ImageView<const Confidence> from, ImageView<Confidence> to) {
    for_each_pixel(device, to.size(), ResizeNearest<Confidence>{from, to});
}

PyramidLevel PyramidBuilder::level(const Device& device, SourceView& view, int factor, Filter filter) const {
    for (const PyramidLevel& built : view.pyramid) {
        if (built.factor == factor && (built.filter == filter || factor == 1)) return built;
    }
    // Area means nest, so such a level starts from the coarsest power of two that divides its factor.
    const int finer = filter == Filter::area ? std::max(std::min(factor & -factor, factor / 2), 1) : 1;
    const SharedImage<Rgba> from = finer == 1 ? view.colour : level(device, view, finer, filter).colour;
    const int step = factor / finer;
    const Size size{ceil_div(from.width, step), ceil_div(from.height, step)};
    Pools& pools = (*pools_)[factor];
    PyramidLevel made{factor, filter, from, {}, {}};
    const ImageView<Grey> grey = made.grey.allocate(pools.grey, device, size);
    if (step == 1) {
        convert_to_grey(device, from, grey);
    } else if (const ImageView<Rgba> colour = made.colour.allocate(pools.colour, device, size);
               filter == Filter::tent) {
        resize_by_whole_step<Filter::tent>(device, from, step, colour, grey, {});
    } else {
        resize_by_whole_step<Filter::area>(device, from, step, colour, grey,
                                           made.shades.allocate(pools.shades, device, size));
    }
    return view.pyramid.emplace_back(made);
}

StereoLevel PyramidBuilder::level(const Device& device, Frame& frame, int factor, Filter filter) const {
    const PyramidLevel left = level(device, frame.eye(Side::left), factor, filter);
    const PyramidLevel right = level(device, frame.eye(Side::right), factor, filter);
    return {factor, {left.colour, right.colour}, {left.grey, right.grey}};
}

}  // namespace midview
