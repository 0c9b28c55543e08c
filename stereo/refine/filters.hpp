// Small filters on a disparity map, in which unknown pixels count as the farthest.
#pragma once

#include "core/stereo.hpp"

namespace midview {

void median_3x3(const Device& device, ImageView<const Disparity> map, ImageView<Disparity> filtered);

/// The left-right check: makes unknown whatever the other eye's map does not confirm to within `tolerance` sixteenths.
void cross_check(const Device& device, Side side, ImageView<const Disparity> own, ImageView<const Disparity> other,
                 int tolerance, ImageView<Disparity> checked);

}  // namespace midview
