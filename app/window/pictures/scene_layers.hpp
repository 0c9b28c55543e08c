// Textures of what a pipeline knows about its frame: the eyes, disparity, confidence and motion.
#pragma once

#include <optional>

#include "app/window/pictures/layer.hpp"
#include "app/window/screen/blitter.hpp"
#include "core/gl/transfer.hpp"
#include "core/scene.hpp"
#include "vision/flow/tracker.hpp"

namespace midview {

/// The map that the disparity layer shows.
inline ImageView<const Disparity> shown_map(const Scene& scene) {
    return scene.view_disparity.empty() ? scene.disparity.left : scene.view_disparity;
}

class SceneLayers {
public:
    explicit SceneLayers(const Device& device);

    /// Paints a layer only when it is asked for, and once for each scene. Empty if the scene holds no such thing.
    /// Where `motion` is empty, it is tracked here.
    TextureView texture(Layer layer, const Scene& scene, MotionField motion, std::int64_t frame_index);

private:
    struct Slot {
        gl::SharedTexture shared;
        std::uint64_t revision = 0;
    };

    ImageView<const Rgba> paint(Layer layer, const Scene& scene, MotionField motion, std::int64_t frame_index);
    MotionField track(const Scene& scene, std::int64_t frame_index);

    Device device_;
    gl::GlTransfer transfer_;
    Image<Rgba> palette_;
    Image<Rgba> painted_;
    std::array<Slot, kLayers.size()> slots_;

    // For presets that track nothing themselves.
    Tracker tracker_;
    Image<Grey> grey_;
    std::optional<std::int64_t> tracked_index_;
};

}  // namespace midview
