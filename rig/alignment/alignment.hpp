// Measures how the right eye lies against the left, and gives the map that undoes it.
#pragma once

#include <vector>

#include "rig/alignment/eye_matcher.hpp"
#include "rig/settings.hpp"

namespace midview {

inline constexpr std::array kAlignmentParts{&Alignment::offset, &Alignment::roll, &Alignment::zoom,
                                            &Alignment::keystone_x, &Alignment::keystone_y};

/// Fits an alignment to convincing matches, by robust least squares from RANSAC's model.
Alignment fit_alignment(const EyeMatches& matches, Size frame);

/// Returns the homography that moves the right eye's pixels to where they belong. It keeps the frame's centre in its
/// column, so the disparity there is unchanged.
Homography aligning_map(const Alignment& alignment, Size frame);

/// Returns how far apart two alignments put the rows: the root mean square over the frame, in pixels.
float row_difference(const Alignment& a, const Alignment& b, Size frame);

/// Returns the row difference that does not disturb matching, and so is not worth a resampling.
float harmless_row_difference(Size frame);

Alignment blend(const Alignment& from, const Alignment& to, float share);

}  // namespace midview
