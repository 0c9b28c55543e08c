// Chooses the stereo metadata of a video from the display that it was rendered for.
#pragma once

#include "media/write/sink.hpp"
#include "render/display/settings.hpp"

namespace midview {

/// Returns a tag only for pictures that a player can split into two eyes.
inline StereoTag stereo_tag(const DisplaySettings& display) {
    // The window's place on the screen decides which eye an interleaved picture starts with.
    const auto reversed = [&](int offset = 0) { return display.reverse_views != (offset % 2 != 0); };
    switch (display.kind) {
        case Display::side_by_side:
            return {StereoTag::side_by_side, reversed()};
        case Display::half_side_by_side:
            return {StereoTag::half_side_by_side, reversed()};
        case Display::top_bottom:
            return {StereoTag::top_bottom, reversed()};
        case Display::half_top_bottom:
            return {StereoTag::half_top_bottom, reversed()};
        case Display::rows:
            return {StereoTag::rows, reversed(display.screen_y)};
        case Display::columns:
            return {StereoTag::columns, reversed(display.screen_x)};
        case Display::checker:
            return {StereoTag::checkerboard, reversed(display.screen_x + display.screen_y)};
        default:
            return StereoTag::none;
    }
}

}  // namespace midview
