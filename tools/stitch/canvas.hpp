// The panorama's projection surface, and the place of each photo on it.
#pragma once

#include "tools/stitch/bundle.hpp"
#include "tools/stitch/stitcher.hpp"

namespace midview::stitching {

/// The plane z = 1, or the cylinder of radius 1 around the y axis.
struct Surface {
    bool cylinder = false;
    bool transposed = false;  ///< For a vertical sweep, the surface's x axis runs down the panorama.
    float pixels_per_unit = 1;
    Point origin = {};  ///< The pixel whose direction is the z axis.

    MIDVIEW_HD Direction direction_of(Point pixel) const {
        const float unit = 1 / pixels_per_unit;
        const Point at{(pixel.x - origin.x) * unit, (pixel.y - origin.y) * unit};
        const float along = transposed ? at.y : at.x, across = transposed ? at.x : at.y;
        return cylinder ? Direction{sinf(along), across, cosf(along)} : Direction{along, across, 1};
    }
};

/// The rectangle of the panorama that one photo covers.
struct Tile {
    int photo;
    Rect bounds;
    Homography direction_to_ray;  ///< Maps the surface's directions to the photo's rays.
    float density;                ///< The approximate number of photo pixels across one panorama pixel.
};

struct Canvas {
    Surface surface;
    Size size;
    std::vector<Tile> tiles;  ///< In drawing order. A photo that spans the ends of a full circle has two tiles.
};

/// Chooses the surface and places the photos on it. The first of `photos` sets the plane and the resolution. Throws an
/// Error if the panorama would exceed the limits, or does not fit on a requested plane.
Canvas plan_canvas(const Bundle& bundle, std::span<const int> photos, const StitchSettings& settings);

}  // namespace midview::stitching
