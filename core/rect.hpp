// Arithmetic on rectangles.
#pragma once

#include <algorithm>

#include "core/geometry.hpp"

namespace midview {

inline Rect whole(Size size) {
    return {0, 0, size.width, size.height};
}

inline Rect moved(Rect rect, int x, int y) {
    return {rect.x + x, rect.y + y, rect.width, rect.height};
}

/// By `margin` on every side; a negative one shrinks it.
inline Rect grown(Rect rect, int margin) {
    return {rect.x - margin, rect.y - margin, rect.width + 2 * margin, rect.height + 2 * margin};
}

/// The part of `rect` that lies in `bounds`. Even an empty one has its corner there, so it is safe to crop to.
inline Rect within(Rect bounds, Rect rect) {
    const int right = bounds.x + bounds.width, bottom = bounds.y + bounds.height;
    const int left = std::clamp(rect.x, bounds.x, right), top = std::clamp(rect.y, bounds.y, bottom);
    return {left, top, std::clamp(rect.x + rect.width, left, right) - left,
            std::clamp(rect.y + rect.height, top, bottom) - top};
}

/// The smallest rectangle around both. An empty one counts for nothing.
inline Rect hull(Rect a, Rect b) {
    if (a.size().empty()) return b;
    if (b.size().empty()) return a;
    const int left = std::min(a.x, b.x), top = std::min(a.y, b.y);
    return {left, top, std::max(a.x + a.width, b.x + b.width) - left, std::max(a.y + a.height, b.y + b.height) - top};
}

}  // namespace midview
