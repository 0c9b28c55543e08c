// How the right eye differs from the left, in the units that users read and type.
#pragma once

#include <array>

namespace midview {

/// Where the right eye's picture lies against the left's.
struct Alignment {
    float offset = 0;      ///< Pixels lower, at the centre.
    float roll = 0;        ///< Degrees anticlockwise.
    float zoom = 0;        ///< Per cent larger.
    float keystone_x = 0;  ///< Per cent larger at the right edge than at the centre, as toe-in makes it.
    float keystone_y = 0;  ///< The same at the bottom edge.

    bool operator==(const Alignment&) const = default;
};

/// What turns the right eye's red, green and blue into the left's: gain * level + lift.
struct ColourMatch {
    std::array<float, 3> gain{1, 1, 1};
    std::array<float, 3> lift{0, 0, 0};

    bool operator==(const ColourMatch&) const = default;
};

/// Black pixels at each side of both eyes.
struct Bars {
    int top = 0;
    int bottom = 0;
    int left = 0;
    int right = 0;

    bool operator==(const Bars&) const = default;
};

}  // namespace midview
