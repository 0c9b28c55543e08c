#include "app/window/pictures/layers.hpp"

#include <algorithm>

#include "core/for_each_pixel.hpp"
#include "core/trace/trace.hpp"
#include "media/formats/map_files.hpp"
#include "vision/flow/motion.hpp"
#include "vision/imgproc/imgproc.hpp"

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

// Motion is tracked across up to this many frames, because a slow machine drops some.
constexpr int kLongestTrackedGap = 8;

Side side_of(Layer eye) {
    return eye == Layer::left_eye ? Side::left : Side::right;
}

ImageView<const Rgba> as_row(const Palette& palette) {
    return {palette.data(), int(palette.size()), 1, int(palette.size())};
}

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

void apply_palette(const Device& device, ImageView<const Disparity> map, DisparityRange range,
                   ImageView<const Rgba> palette, ImageView<Rgba> picture) {
    for_each_pixel(device, map.size(), ApplyPalette{map, range, palette, picture});
}

void paint_grey(const Device& device, ImageView<const Grey> levels, ImageView<Rgba> picture) {
    for_each_pixel(device, levels.size(), PaintGrey{levels, picture});
}

LayerPainter::LayerPainter(const Device& device)
    : device_(device), transfer_(device), palette_(to_device(device, as_row(disparity_palette()))), tracker_(device) {}

TextureView LayerPainter::texture(Layer layer, const Frame& frame, const SourceView& reference, const Tracks& tracks,
                                  std::int64_t frame_index) {
    // Motion is keyed by the map too, because the map is remade whenever the stabiliser's settings change.
    const Revision shown =
        is_an_eye(layer) ? frame.eye(side_of(layer)).colour.revision() : reference.disparity.revision();
    Slot& slot = slots_.at(std::size_t(layer));
    return slot.painted.get(shown, [&]() -> TextureView {
        const TraceScope scope(device_, "layers");
        const ImageView<const Rgba> pixels = paint(layer, frame, reference, tracks, frame_index);
        if (pixels.empty()) return {};
        transfer_.add(slot.shared, pixels, gl::Format::rgba8);
        transfer_.send();
        return {slot.shared.texture().name(), slot.shared.texture().size()};
    });
}

ImageView<const Rgba> LayerPainter::paint(Layer layer, const Frame& frame, const SourceView& reference,
                                          const Tracks& tracks, std::int64_t frame_index) {
    if (is_an_eye(layer)) return frame.eye(side_of(layer)).colour;
    const ImageView<Rgba> pixels = painted_.resize(device_, frame.content.size());
    if (layer == Layer::disparity) {
        apply_palette(device_, reference.disparity, frame.range, palette_, pixels);
    } else if (layer == Layer::motion) {
        const MotionField field = tracks.field().empty() ? track(frame, frame_index) : tracks.field();
        colour_motion(device_, field, usual_full_speed(pixels.size()), pixels);
    } else if (layer == Layer::confidence && !reference.confidence.empty()) {
        paint_grey(device_, reference.confidence, pixels);
    } else {
        return {};
    }
    return pixels;
}

MotionField LayerPainter::track(const Frame& frame, std::int64_t frame_index) {
    const std::int64_t gap = tracked_index_ ? frame_index - *tracked_index_ : -1;
    tracked_index_ = frame_index;
    if (frame.starts_shot || gap < 0 || gap > kLongestTrackedGap) {
        previous_tracks_ = {};
    } else if (gap > 0) {
        previous_tracks_ = tracks_;
    }
    tracks_ = {};
    convert_to_grey(device_, frame.pair().left, grey_.resize(device_, frame.content.size()));
    tracks_ = tracker_.track(grey_, previous_tracks_);
    return tracks_.field();
}

}  // namespace midview
