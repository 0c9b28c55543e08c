#include "stereo/resample.hpp"

#include "core/for_each_pixel.hpp"

namespace midview {
namespace {

struct ConvertToGrey {
    ImageView<const Rgba> colour;
    ImageView<Grey> grey;

    MIDVIEW_HD void operator()(int x, int y) const { grey(x, y) = luma(colour(x, y)); }
};

template <class T>
struct Mirror {
    ImageView<const T> image;
    ImageView<T> mirrored;

    MIDVIEW_HD void operator()(int x, int y) const { mirrored(x, y) = image(image.width - 1 - x, y); }
};

struct Halve {
    ImageView<const Rgba> image;
    ImageView<Rgba> half;

    MIDVIEW_HD void operator()(int x, int y) const {
        const Rgba a = image(2 * x, 2 * y);
        const Rgba b = image.clamped(2 * x + 1, 2 * y);
        const Rgba c = image.clamped(2 * x, 2 * y + 1);
        const Rgba d = image.clamped(2 * x + 1, 2 * y + 1);
        const auto mean = [](int sum) { return std::uint8_t((sum + 2) / 4); };
        half(x, y) = {mean(a.r + b.r + c.r + d.r), mean(a.g + b.g + c.g + d.g), mean(a.b + b.b + c.b + d.b), 255};
    }
};

}  // namespace

void convert_to_grey(const Device& device, ImageView<const Rgba> colour, ImageView<Grey> grey) {
    for_each_pixel(device, grey.size(), ConvertToGrey{colour, grey});
}

template <class T>
void mirror(const Device& device, ImageView<const T> image, ImageView<T> mirrored) {
    for_each_pixel(device, image.size(), Mirror<T>{image, mirrored});
}

template void mirror(const Device&, ImageView<const Grey>, ImageView<Grey>);
template void mirror(const Device&, ImageView<const Rgba>, ImageView<Rgba>);
template void mirror(const Device&, ImageView<const Disparity>, ImageView<Disparity>);

void halve(const Device& device, ImageView<const Rgba> image, ImageView<Rgba> half) {
    for_each_pixel(device, half.size(), Halve{image, half});
}

}  // namespace midview
