#include "app/window/pictures/scene_layers.hpp"

#include "app/window/pictures/palette.hpp"
#include "core/trace/trace.hpp"
#include "stereo/resample.hpp"
#include "vision/flow/motion_colours.hpp"

namespace midview {
namespace {

// A slow machine drops some frames, and motion across such a gap is still worth seeing.
constexpr int kLongestTrackedGap = 8;

ImageView<const Rgba> as_row(const Palette& palette) {
    return {palette.data(), int(palette.size()), 1, int(palette.size())};
}

}  // namespace

SceneLayers::SceneLayers(const Device& device)
    : device_(device), transfer_(device), palette_(to_device(device, as_row(disparity_palette()))), tracker_(device) {}

TextureView SceneLayers::texture(Layer layer, const Scene& scene, MotionField motion, std::int64_t frame_index) {
    Slot& slot = slots_.at(std::size_t(layer));
    if (slot.revision != scene.revision) {
        const TraceScope scope(device_, "layers");
        const ImageView<const Rgba> pixels = paint(layer, scene, motion, frame_index);
        if (pixels.empty()) return {};
        transfer_.add(slot.shared, pixels, gl::Format::rgba8);
        transfer_.send();
        slot.revision = scene.revision;
    }
    return {slot.shared.texture().name(), slot.shared.texture().size()};
}

ImageView<const Rgba> SceneLayers::paint(Layer layer, const Scene& scene, MotionField motion,
                                         std::int64_t frame_index) {
    if (layer == Layer::left_eye) return scene.pair.left;
    if (layer == Layer::right_eye) return scene.pair.right;

    const ImageView<Rgba> picture = painted_.resize(device_, scene.pair.size());
    if (layer == Layer::disparity) {
        apply_palette(device_, shown_map(scene), scene.range, palette_, picture);
    } else if (layer == Layer::motion) {
        const MotionField field = motion.empty() ? track(scene, frame_index) : motion;
        colour_motion(device_, field, usual_full_speed(picture.size()), picture);
    } else if (layer == Layer::confidence && !scene.disparity.confidence.empty()) {
        paint_grey(device_, scene.disparity.confidence.left, picture);
    } else {
        return {};
    }
    return picture;
}

MotionField SceneLayers::track(const Scene& scene, std::int64_t frame_index) {
    const std::int64_t gap = tracked_index_ ? frame_index - *tracked_index_ : -1;
    tracked_index_ = frame_index;
    const bool follows = !scene.starts_shot && gap > 0 && gap <= kLongestTrackedGap;
    const Succession succession = follows ? Succession::follows : Succession::starts_shot;
    convert_to_grey(device_, scene.pair.left, grey_.resize(device_, scene.pair.size()));
    return tracker_.track(grey_, gap == 0 && !scene.starts_shot ? Succession::replaces : succession);
}

}  // namespace midview
