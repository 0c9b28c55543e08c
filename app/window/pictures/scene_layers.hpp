// Textures of what a pipeline knows about its frame: the eyes, disparity, confidence and motion.
#pragma once

#include <optional>

#include "app/window/pictures/layer.hpp"
#include "app/window/screen/blitter.hpp"
#include "core/gl/transfer.hpp"
#include "render/picture.hpp"
#include "vision/flow/tracker.hpp"

namespace midview {

class SceneLayers {
public:
    explicit SceneLayers(const Device& device);

    /// Paints a layer only when it is asked for, and once for each image that it shows. The result is empty if the
    /// picture was drawn without such an image. If `tracks` are empty, the motion is tracked here.
    TextureView texture(Layer layer, const Picture& picture, const Tracks& tracks, std::int64_t frame_index);

private:
    struct Slot {
        gl::SharedTexture shared;
        Cached<Revision, TextureView> painted;
    };

    ImageView<const Rgba> paint(Layer layer, const Picture& picture, const Tracks& tracks, std::int64_t frame_index);
    MotionField track(const Frame& frame, std::int64_t frame_index);

    Device device_;
    gl::GlTransfer transfer_;
    Image<Rgba> palette_;
    Image<Rgba> painted_;
    std::array<Slot, kLayers.size()> slots_;

    // For presets that track nothing themselves.
    Tracker tracker_;
    Tracks previous_tracks_;
    Tracks tracks_;
    Image<Grey> grey_;
    std::optional<std::int64_t> tracked_index_;
};

}  // namespace midview
