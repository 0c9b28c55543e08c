// Detects radial lens distortion from the rows of matched points.
//
// Two lenses that both scale the radius r by 1 + k r² put a point k v (u_left² - u_right²) apart vertically. At one
// disparity that is a keystone, which the alignment removes. What is left grows with the spread of the disparities.
#pragma once

#include <optional>

#include "rig/alignment/eye_matcher.hpp"

namespace midview {

/// Returns k, with r = 1 at the picture's corner, so that barrel distortion is negative. It is 0 unless the distortion
/// is certain and moves rows by enough to harm matching. Returns nothing if there are too few matches to tell.
std::optional<float> fit_distortion(const EyeMatches& matches, Size frame);

}  // namespace midview
