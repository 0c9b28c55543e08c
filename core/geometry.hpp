// Sizes and rectangles in pixels, with the origin at the top left.
#pragma once

#include <cstddef>

#include "core/portable.hpp"

namespace midview {

struct Size {
    int width = 0;
    int height = 0;

    MIDVIEW_HD constexpr std::size_t area() const { return std::size_t(width) * std::size_t(height); }
    MIDVIEW_HD constexpr bool empty() const { return width <= 0 || height <= 0; }
    bool operator==(const Size&) const = default;
};

struct Rect {
    int x = 0;
    int y = 0;
    int width = 0;
    int height = 0;

    MIDVIEW_HD constexpr Size size() const { return {width, height}; }
    bool operator==(const Rect&) const = default;
};

/// The longest side of one eye's picture.
inline constexpr int kMaxEyeSide = 8192;

}  // namespace midview
