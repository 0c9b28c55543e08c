// Sub-pixel interpolation of a winning disparity.
#pragma once

#include "core/integers.hpp"
#include "core/stereo.hpp"

namespace midview {

/// Returns the offset of the cost minimum from the winner d, in sixteenths of a pixel from -8 to 8. The arguments are
/// the costs at d - 1, d and d + 1. `best` must be the lowest, and the others must exceed it by less than 2^14. The fit
/// is a V (equiangular) and not a parabola, because absolute differences and census costs rise linearly.
MIDVIEW_HD int subpixel_offset(int below, int best, int above) {
    const int rise = (below > above ? below : above) - best;
    if (rise <= 0) return 0;
    const int shifted = kSubpixels * (below - above) + (kSubpixels + 1) * rise;  // A numerator >= 0 rounds evenly.
    return small_quotient(shifted, 2 * rise) - kSubpixels / 2;
}

}  // namespace midview
