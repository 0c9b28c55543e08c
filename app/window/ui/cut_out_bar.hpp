// What the window says about a cut-out, and the buttons that act on it.
#pragma once

#include "app/window/ui/widgets.hpp"
#include "app/window/viewer.hpp"

namespace midview::ui {

/// At the foot of the picture's area, in the current ImGui window. Nothing unless a box is drawn or awaited.
void cut_out_bar(Viewer& viewer, Box area);

}  // namespace midview::ui
