// The local matcher's settings.
#pragma once

#include "core/geometry.hpp"

namespace midview {

class Parameters;

enum class WindowShape {
    box,       ///< Every pixel counts alike.
    weighted,  ///< Along each axis, weights rise by one a pixel from 1 at the rim to the centre.
};

inline constexpr int kMaxWindowSide = 33;

struct LocalSettings {
    Size window{11, 11};  ///< Odd sides. What lies outside the picture is left out.
    WindowShape window_shape = WindowShape::box;
    int truncation = 20;   ///< Of grey and colour costs, in levels of one channel.
    bool subpixel = true;  ///< Shared with the other matchers, and so not declared here.

    void declare(Parameters& parameters);
    bool operator==(const LocalSettings&) const = default;
};

}  // namespace midview
