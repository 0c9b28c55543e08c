// Small filters on a disparity map, in which unknown pixels count as the farthest.
#pragma once

#include "core/stereo.hpp"

namespace midview {

void median_3x3(const Device& device, ImageView<const Disparity> map, ImageView<Disparity> filtered);

enum class Side { left, right };

/// The sign of a step from this eye towards the same point in the other.
MIDVIEW_HD constexpr int towards_other(Side side) {
    return side == Side::left ? -1 : 1;
}

/// The left-right check: makes unknown whatever the other eye's map does not confirm to within `tolerance` sixteenths.
void cross_check(const Device& device, Side side, ImageView<const Disparity> own, ImageView<const Disparity> other,
                 int tolerance, ImageView<Disparity> checked);

}  // namespace midview
