// The card that tells a new user how to begin.
#pragma once

#include "app/window/ui/menus.hpp"
#include "app/window/ui/widgets.hpp"

namespace midview::ui {

/// Lays out the card at the bottom of the picture's area, where the rest of the window stays in use around it. A window
/// that is too small for it gets no card.
void lay_out_welcome(Choices& choices, Menus& menus, Box area);

}  // namespace midview::ui
