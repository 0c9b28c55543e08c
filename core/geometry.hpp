// Sizes and rectangles in pixels, with the origin at the top left.
#pragma once

#include <algorithm>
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

inline Rect whole(Size size) {
    return {0, 0, size.width, size.height};
}

inline Rect moved(Rect rect, int x, int y) {
    return {rect.x + x, rect.y + y, rect.width, rect.height};
}

/// Moves every side outwards by `margin`, or inwards if that is negative.
inline Rect grown(Rect rect, int margin) {
    return {rect.x - margin, rect.y - margin, rect.width + 2 * margin, rect.height + 2 * margin};
}

/// Returns the intersection. Even an empty result has its corner inside `bounds`, so it is safe to crop to.
inline Rect within(Rect bounds, Rect rect) {
    const int right = bounds.x + bounds.width, bottom = bounds.y + bounds.height;
    const int left = std::clamp(rect.x, bounds.x, right), top = std::clamp(rect.y, bounds.y, bottom);
    return {left, top, std::clamp(rect.x + rect.width, left, right) - left,
            std::clamp(rect.y + rect.height, top, bottom) - top};
}

/// Returns the bounding box of both rectangles. An empty rectangle is ignored.
inline Rect hull(Rect a, Rect b) {
    if (a.size().empty()) return b;
    if (b.size().empty()) return a;
    const int left = std::min(a.x, b.x), top = std::min(a.y, b.y);
    return {left, top, std::max(a.x + a.width, b.x + b.width) - left, std::max(a.y + a.height, b.y + b.height) - top};
}

}  // namespace midview
