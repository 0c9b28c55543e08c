// The surface that the panorama is drawn on, and where each photograph lies on it.
#pragma once

#include "tools/stitch/bundle.hpp"
#include "tools/stitch/settings.hpp"

namespace midview::stitching {

/// The plane z = 1, or the cylinder of radius 1 around the y axis.
struct Surface {
    bool cylinder = false;
    bool transposed = false;  ///< For a sweep up or down: its x runs down the panorama.
    float pixels_per_unit = 1;
    Point origin = {};  ///< The pixel that looks along z.

    MIDVIEW_HD Direction direction_of(Point pixel) const {
        const float unit = 1 / pixels_per_unit;
        const Point at{(pixel.x - origin.x) * unit, (pixel.y - origin.y) * unit};
        const float along = transposed ? at.y : at.x, across = transposed ? at.x : at.y;
        return cylinder ? Direction{sinf(along), across, cosf(along)} : Direction{along, across, 1};
    }
};

struct Tile {
    int photograph;
    Rect bounds;
    Homography ray_of_direction;  ///< Of the surface's directions.
    float density;                ///< About how many of the photograph's pixels span one of the panorama's.
};

struct Canvas {
    Surface surface;
    Size size;
    std::vector<Tile> tiles;  ///< In the photographs' order. One that the ends of a full circle divide has two.
};

/// The first of `photographs` gives the plane and the resolution. Throws an Error if the panorama would pass the
/// limits, or cannot lie on the plane that was asked for.
Canvas plan_canvas(const Bundle& bundle, std::span<const int> photographs, const StitchSettings& settings);

}  // namespace midview::stitching
