// Chooses the stereo metadata of a video from the display that it was rendered for.
#pragma once

#include "media/write/sink.hpp"
#include "render/display/settings.hpp"

namespace midview {

/// Returns a tag only for pictures that a player can split into two eyes, left first.
inline StereoTag stereo_tag(const DisplaySettings& display) {
    if (display.reverse_views) return StereoTag::none;
    switch (display.kind) {
        case Display::side_by_side:
            return StereoTag::side_by_side;
        case Display::half_side_by_side:
            return StereoTag::half_side_by_side;
        case Display::top_bottom:
            return StereoTag::top_bottom;
        case Display::half_top_bottom:
            return StereoTag::half_top_bottom;
        case Display::rows:
            return StereoTag::rows;
        case Display::columns:
            return StereoTag::columns;
        case Display::checker:
            return StereoTag::checkerboard;
        default:
            return StereoTag::none;
    }
}

}  // namespace midview
