// What is drawn over the picture, into the current ImGui window.
#pragma once

#include "app/window/ui/widgets.hpp"
#include "app/window/viewer.hpp"

namespace midview::ui {

/// The legend, the wipe's line, the rig's matches and the measured PSNR. `scale` is the screen's pixels to one of the
/// picture's.
void draw_picture_overlays(Viewer& viewer, Box area, Box picture, float scale, bool show_matches);

/// Notices, warnings, and the reason where there is no picture.
void draw_messages(Viewer& viewer, Box area);

}  // namespace midview::ui
