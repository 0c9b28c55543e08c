// Carries an eye's map into the new views.
#pragma once

#include "render/glsl.hpp"

namespace midview {

/// Disparities that differ by no more than this lie on one surface.
inline constexpr int kSurfaceStep = 3 * kSubpixels / 2;

/// What an eye's map puts at a pixel of a view. The disparity is in the high half, so that the nearest is the largest.
struct Landing {
    unsigned bits;

    MIDVIEW_HD static Landing of(int disparity, Confidence confidence) {
        return {unsigned(disparity - kUnknownDisparity) << 16 | confidence};
    }
    MIDVIEW_HD bool empty() const { return bits == 0; }
    /// kUnknownDisparity if it is empty.
    MIDVIEW_HD int disparity() const { return int(bits >> 16) + kUnknownDisparity; }
    MIDVIEW_HD int confidence() const { return int(bits & 255); }
};

struct alignas(8) Landings {
    Landing left;
    Landing right;

    MIDVIEW_HD Landing front() const { return left.bits > right.bits ? left : right; }
    /// 1 for each eye that has the front surface here.
    MIDVIEW_HD glsl::vec2 sight() const {
        const int threshold = glsl::max(front().disparity() - 2 * kSurfaceStep, kUnknownDisparity + 1);
        return {left.disparity() >= threshold, right.disparity() >= threshold};
    }
};

/// The size of an image that holds every view's window, one below the other.
inline Size stack_size(const glsl::Views& views) {
    return {views.window.x, views.window.y * views.count};
}

struct StackRow {
    int index;  ///< Of the view.
    int y;
};

MIDVIEW_HD StackRow row_in_stack(const glsl::Views& views, int row) {
    const int index = row / views.window.y;
    return {index, row - index * views.window.y};
}

/// Projects both maps into a stack of windows, the nearest surface winning. Near surfaces are widened by a pixel, so
/// that the mixed pixels at their edges move with them. At an eye or beyond it, only that eye's map is used.
void project(const Device& device, const DisparityPair& maps, const glsl::Views& views, Image<Landings>& stack);

}  // namespace midview
