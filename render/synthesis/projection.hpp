// Carries an eye's map into the new views.
#pragma once

#include "render/glsl.hpp"

namespace midview {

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
};

/// The size of an image that holds every view's window, one below the other.
inline Size stack_size(const glsl::Views& views) {
    return {views.window.x, views.window.y * views.count};
}

/// Projects both maps into a stack of windows, the nearest surface winning. Near surfaces are widened by a pixel, so
/// that the mixed pixels at their edges move with them.
void project(const Device& device, const DisparityPair& maps, const glsl::Views& views, Image<Landings>& stack);

}  // namespace midview
