// Recognises a fisheye or a VR180 picture by the outline that its black corners leave.
#pragma once

#include "core/colour.hpp"
#include "core/image.hpp"
#include "core/projection.hpp"

namespace midview {

struct Outline {
    /// A fisheye's outline is a circle that about fills the picture. That of VR180, if the lenses did not cover the
    /// whole hemisphere, is symmetric and lies between a circle and a square. A picture that is too dark is unknown.
    Projection::Kind kind = Projection::Kind::unknown;
    ImageCircle circle{};  ///< Valid for a fisheye.
};

/// Examines one eye in host memory.
Outline find_outline(ImageView<const Rgb> eye);

}  // namespace midview
