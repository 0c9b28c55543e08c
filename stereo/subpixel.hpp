// Where between its neighbours a winning disparity lies.
#pragma once

#include "core/stereo.hpp"

namespace midview {

/// In sixteenths of a pixel, from -8 to 8, given the costs at d - 1, d and d + 1, of which `best` is the lowest and
/// the others exceed it by less than 2^14. Fits a V, not a parabola: absolute differences and census rise linearly.
MIDVIEW_HD int subpixel_offset(int below, int best, int above) {
    const int rise = (below > above ? below : above) - best;
    if (rise <= 0) return 0;
    const int shifted = kSubpixels * (below - above) + (kSubpixels + 1) * rise;  // Not negative, so it rounds evenly.
#ifdef __CUDA_ARCH__
    // Equal to the integer division: the quotient stays 2^-16 from any whole number, and errs by less than that.
    return int(__fdividef(float(shifted) + 0.5f, float(2 * rise))) - kSubpixels / 2;
#else
    return shifted / (2 * rise) - kSubpixels / 2;
#endif
}

}  // namespace midview
