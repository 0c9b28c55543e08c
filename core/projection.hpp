// How an eye's picture maps the directions around its camera to pixels.
#pragma once

#include <array>

namespace midview {

/// A fisheye's image circle, in shares of the picture's width and height from its top left corner.
struct ImageCircle {
    float x = 0.5f;
    float y = 0.5f;
    float radius_x = 0.5f;
    float radius_y = 0.5f;

    bool operator==(const ImageCircle&) const = default;
};

/// Angles are in degrees and describe one eye's whole picture, however the eyes are packed. The defaults are VR180's.
struct Projection {
    enum class Kind {
        unknown,          ///< Nothing states it, so it is recognised from the picture.
        flat,             ///< An ordinary perspective picture.
        equirectangular,  ///< Columns are longitudes and rows are latitudes, both evenly spaced.
        fisheye,  ///< Equidistant: the distance from the image circle's centre grows with the angle to the axis.
    };

    Kind kind = Kind::unknown;
    /// The longitudes of an equirectangular picture's left and right edges; the cameras face longitude 0. For a
    /// fisheye, `right - left` is the angle across the image circle.
    float left = -90;
    float right = 90;
    /// The latitudes of an equirectangular picture's top and bottom edges.
    float top = 90;
    float bottom = -90;
    std::array<ImageCircle, 2> circles{};  ///< The left and the right fisheye's. They are measured, not read from tags.

    bool is_spherical() const { return kind == Kind::equirectangular || kind == Kind::fisheye; }
    bool operator==(const Projection&) const = default;
};

}  // namespace midview
