// The bar under the picture: time in one row, the viewpoint in the other.
#pragma once

#include "app/window/ui/widgets.hpp"
#include "app/window/viewer.hpp"

namespace midview::ui {

float transport_bar_height();
void transport_bar(Viewer& viewer, Box box);

}  // namespace midview::ui
