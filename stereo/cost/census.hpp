// The census transform: one bit for each neighbour, set where it is darker than the centre.
#pragma once

#include <cstdint>

#include "core/stereo.hpp"

namespace midview {

using CensusCode = std::uint32_t;

inline constexpr int kCensusRadiusX = 3;
inline constexpr int kCensusRadiusY = 2;
inline constexpr int kCensusBits = 32;

/// The cost where a match would leave the picture: worse than most true matches and better than most false ones, so
/// that the strip which only one eye sees follows its neighbours.
inline constexpr int kNeutralCensusCost = 12;

/// 7x5, less the centre and the two top corners: 32 neighbours, the same in a mirror.
MIDVIEW_HD constexpr bool in_census_window(int dx, int dy) {
    return (dx != 0 || dy != 0) && !(dy == -kCensusRadiusY && dx * dx == kCensusRadiusX * kCensusRadiusX);
}

/// `grey(dx, dy)` gives a neighbour's level. The first neighbour in reading order is the top bit.
template <class Neighbours>
MIDVIEW_HD CensusCode census_code(Neighbours grey) {
    const int centre = grey(0, 0);
    CensusCode code = 0;
    MIDVIEW_UNROLL
    for (int dy = -kCensusRadiusY; dy <= kCensusRadiusY; ++dy) {
        MIDVIEW_UNROLL
        for (int dx = -kCensusRadiusX; dx <= kCensusRadiusX; ++dx) {
            if (!in_census_window(dx, dy)) continue;
#ifdef __CUDA_ARCH__
            code = __funnelshift_l(grey(dx, dy) - centre, code, 1);  // Shifts the difference's sign in.
#else
            code = code << 1 | CensusCode(grey(dx, dy) < centre);
#endif
        }
    }
    return code;
}

MIDVIEW_HD int census_distance(CensusCode a, CensusCode b) {
#ifdef __CUDA_ARCH__
    return __popc(a ^ b);
#else
    return __builtin_popcount(a ^ b);
#endif
}

/// The code of every pixel, with the picture extended by its edges.
void census_transform(const Device& device, ImageView<const Grey> grey, ImageView<CensusCode> codes);

}  // namespace midview
