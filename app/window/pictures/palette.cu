#include "app/window/pictures/palette.hpp"

#include <algorithm>

#include "core/for_each_pixel.hpp"
#include "media/formats/map_files.hpp"

namespace midview {
namespace {

constexpr int kPaletteSize = std::tuple_size_v<Palette>;

struct ApplyPalette {
    ImageView<const Disparity> map;
    DisparityRange range;
    ImageView<const Rgba> palette;
    ImageView<Rgba> picture;

    MIDVIEW_HD void operator()(int x, int y) const {
        const int disparity = map(x, y);
        const int span = std::max(range.max - range.min, 1) * kSubpixels;
        const int index = (disparity - range.min * kSubpixels) * (palette.width - 1) / span;
        picture(x, y) = disparity == kUnknownDisparity ? Rgba{0, 0, 0, 255} : palette.clamped(index, 0);
    }
};

struct PaintGrey {
    ImageView<const Grey> levels;
    ImageView<Rgba> picture;

    MIDVIEW_HD void operator()(int x, int y) const { picture(x, y) = {levels(x, y), levels(x, y), levels(x, y), 255}; }
};

}  // namespace

const Palette& disparity_palette() {
    static const Palette palette = [] {
        Image<Disparity> ramp({kPaletteSize, 1});
        for (int index = 0; index < kPaletteSize; ++index) ramp(index, 0) = Disparity(index * kSubpixels);
        Image<Rgb> colours(ramp.size());
        colour_disparity(ramp, {0, kPaletteSize - 1}, colours);
        Palette made;
        std::transform(colours.data(), colours.data() + kPaletteSize, made.begin(), opaque);
        return made;
    }();
    return palette;
}

const Palette& error_palette() {
    static const Palette palette = [] {
        Palette made;
        for (int index = 0; index < kPaletteSize; ++index) {
            const auto channel = [&](int order) { return std::uint8_t(std::clamp(3 * index - 255 * order, 0, 255)); };
            made[index] = {channel(0), channel(1), channel(2), 255};
        }
        return made;
    }();
    return palette;
}

void apply_palette(const Device& device, ImageView<const Disparity> map, DisparityRange range,
                   ImageView<const Rgba> palette, ImageView<Rgba> picture) {
    for_each_pixel(device, map.size(), ApplyPalette{map, range, palette, picture});
}

void paint_grey(const Device& device, ImageView<const Grey> levels, ImageView<Rgba> picture) {
    for_each_pixel(device, levels.size(), PaintGrey{levels, picture});
}

}  // namespace midview
