#include "app/window/pictures/scene_layers.hpp"

#include "app/window/pictures/palette.hpp"
#include "core/trace/trace.hpp"
#include "vision/flow/motion.hpp"
#include "vision/imgproc/imgproc.hpp"

namespace midview {
namespace {

// A slow machine drops some frames, and motion across such a gap is still worth seeing.
constexpr int kLongestTrackedGap = 8;

Side side_of(Layer eye) {
    return eye == Layer::left_eye ? Side::left : Side::right;
}

ImageView<const Rgba> as_row(const Palette& palette) {
    return {palette.data(), int(palette.size()), 1, int(palette.size())};
}

}  // namespace

SceneLayers::SceneLayers(const Device& device)
    : device_(device), transfer_(device), palette_(to_device(device, as_row(disparity_palette()))), tracker_(device) {}

TextureView SceneLayers::texture(Layer layer, const Picture& picture, const Tracks& tracks, std::int64_t frame_index) {
    // Motion is keyed by the map too, because the map is remade whenever the stabiliser's settings change.
    const Revision shown = is_an_eye(layer) ? picture.frame().eye(side_of(layer)).colour.revision()
                                            : picture.reference().disparity.revision();
    Slot& slot = slots_.at(std::size_t(layer));
    return slot.painted.get(shown, [&]() -> TextureView {
        const TraceScope scope(device_, "layers");
        const ImageView<const Rgba> pixels = paint(layer, picture, tracks, frame_index);
        if (pixels.empty()) return {};
        transfer_.add(slot.shared, pixels, gl::Format::rgba8);
        transfer_.send();
        return {slot.shared.texture().name(), slot.shared.texture().size()};
    });
}

ImageView<const Rgba> SceneLayers::paint(Layer layer, const Picture& picture, const Tracks& tracks,
                                         std::int64_t frame_index) {
    const Frame& frame = picture.frame();
    if (is_an_eye(layer)) return frame.eye(side_of(layer)).colour;
    const SourceView& reference = picture.reference();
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

MotionField SceneLayers::track(const Frame& frame, std::int64_t frame_index) {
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
