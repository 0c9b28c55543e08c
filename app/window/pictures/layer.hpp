// What the window can show of a frame.
#pragma once

#include <array>
#include <cstddef>

namespace midview {

enum class Layer { picture, left_eye, right_eye, disparity, confidence, occlusions, motion, error };

struct LayerInfo {
    const char* name;
    const char* help;
};

/// In the order of Layer.
inline constexpr std::array<LayerInfo, 8> kLayers = {{
    {"Picture", "What the display gets"},
    {"Left", "The left eye, as it is matched"},
    {"Right", "The right eye, aligned and matched in colour to the left"},
    {"Disparity", "The left eye's map, or the new view's where the match was made there"},
    {"Confidence", "White where both eyes clearly agree on the disparity, black where it was filled in"},
    {"Occlusions", "White where the warp gave up and the fill pass painted"},
    {"Motion", "The left eye's tracked motion: hue is direction, saturation is speed"},
    {"Error", "The picture's difference from the true view, for the demo or with --truth"},
}};

inline const LayerInfo& info_of(Layer layer) {
    return kLayers.at(std::size_t(layer));
}

/// Whether it is what the renderer drew, pixel for pixel, and not in the frame of an eye.
inline bool follows_picture(Layer layer) {
    return layer == Layer::picture || layer == Layer::occlusions || layer == Layer::error;
}

inline bool is_an_eye(Layer layer) {
    return layer == Layer::left_eye || layer == Layer::right_eye;
}

}  // namespace midview
