// A texture as the window passes it around.
#pragma once

#include "core/geometry.hpp"

namespace midview {

/// A GL_TEXTURE_2D of someone else's, whose first row is the top one.
struct TextureView {
    unsigned name = 0;
    Size size;

    explicit operator bool() const { return name != 0; }
};

}  // namespace midview
