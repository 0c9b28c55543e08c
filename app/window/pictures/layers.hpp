// The layers that the window can show of a frame, and the palettes and textures that they are painted with.
#pragma once

#include <array>
#include <cstddef>
#include <optional>

#include "app/evaluate/truth.hpp"
#include "app/window/screen/blitter.hpp"
#include "core/gl/transfer.hpp"
#include "core/stereo.hpp"
#include "render/picture.hpp"
#include "vision/flow/tracker.hpp"

namespace midview {

enum class Layer { picture, left_eye, right_eye, disparity, confidence, occlusions, motion, error };

struct LayerInfo {
    const char* name;
    const char* help;
};

/// The layers' names and tooltips, in the order of Layer.
inline constexpr std::array<LayerInfo, 8> kLayers = {{
    {"Picture", "What the display gets"},
    {"Left", "The left eye, as it is matched"},
    {"Right", "The right eye, aligned and matched in colour to the left"},
    {"Disparity", "The left eye's map, or the new view's where the match was made there"},
    {"Confidence", "White where both eyes clearly agree on the disparity, black where it was filled in"},
    {"Occlusions", "White where the warp gave up and the fill pass painted"},
    {"Motion", "The left eye's tracked motion: hue is direction, saturation is speed"},
    {"Error", "The picture's difference from the true view, for the demo or once one is loaded"},
}};

inline const LayerInfo& info_of(Layer layer) {
    return kLayers.at(std::size_t(layer));
}

/// Returns whether the layer has the geometry of the rendered picture, and not that of an eye.
inline bool is_rendered(Layer layer) {
    return layer == Layer::picture || layer == Layer::occlusions || layer == Layer::error;
}

inline bool is_an_eye(Layer layer) {
    return layer == Layer::left_eye || layer == Layer::right_eye;
}

/// Returns the colours from far to near, as `midview disparity --colour` paints them.
const Palette& disparity_palette();

/// Colours a map by spreading the range over the palette, which is one row in the device's memory. Unknown disparities
/// are black.
void apply_palette(const Device& device, ImageView<const Disparity> map, DisparityRange range,
                   ImageView<const Rgba> palette, ImageView<Rgba> picture);
void paint_grey(const Device& device, ImageView<const Grey> levels, ImageView<Rgba> picture);

/// Owns the textures of the layers that the renderer does not draw: the eyes, disparity, confidence and motion.
class LayerPainter {
public:
    explicit LayerPainter(const Device& device);

    /// Paints a layer only when it is asked for, and once for each image that it shows. The result is empty if the
    /// picture was drawn without such an image. If `tracks` are empty, the motion is tracked here.
    TextureView texture(Layer layer, const Frame& frame, const SourceView& reference, const Tracks& tracks,
                        std::int64_t frame_index);

private:
    struct Slot {
        gl::SharedTexture shared;
        Cached<Revision, TextureView> painted;
    };

    ImageView<const Rgba> paint(Layer layer, const Frame& frame, const SourceView& reference, const Tracks& tracks,
                                std::int64_t frame_index);
    MotionField track(const Frame& frame, std::int64_t frame_index);

    Device device_;
    gl::GlTransfer transfer_;
    Image<Rgba> palette_;
    Image<Rgba> painted_;
    std::array<Slot, kLayers.size()> slots_;

    // These track the motion when the pipeline's settings do not.
    Tracker tracker_;
    Tracks previous_tracks_;
    Tracks tracks_;
    Image<Grey> grey_;
    std::optional<std::int64_t> tracked_index_;
};

}  // namespace midview
