// The shaders' work as pixel stages.
#pragma once

#include "render/paint/painter.hpp"

namespace midview {

/// K4, and K5 by a branch where K4 gives up. Alpha is the occlusion mask.
void paint_views(const Device& device, const Drawing& drawing, Image<Rgba>& picture);

/// Makes the drawing's composition of its painted views.
void compose_picture(const Device& device, const Drawing& drawing, Image<Rgba>& picture);

void take_colours(const Device& device, ImageView<const Rgba> picture, ImageView<Rgb> colours);
void take_alpha(const Device& device, ImageView<const Rgba> picture, ImageView<Grey> alpha);

}  // namespace midview
