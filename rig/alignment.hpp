// Measures how the right eye lies against the left, and gives the map that undoes it.
#pragma once

#include <vector>

#include "rig/eye_matcher.hpp"
#include "rig/flaws.hpp"

namespace midview {

inline constexpr std::array kAlignmentParts{&Alignment::offset, &Alignment::roll, &Alignment::zoom,
                                            &Alignment::keystone_x, &Alignment::keystone_y};

class AlignmentFitter {
public:
    /// The matches must be convincing.
    Alignment fit(const EyeMatches& matches, Size frame);

private:
    std::vector<Equation<kRowTerms>> equations_;
};

/// From the right eye's pixels to where they belong. It leaves the frame's centre in its column, and so the disparity
/// there as it was.
Homography aligning_map(const Alignment& alignment, Size frame);

/// How far apart two alignments put the rows, in pixels: the root mean square over the frame.
float row_difference(const Alignment& a, const Alignment& b, Size frame);

/// The row difference that matching does not notice, and that is not worth a resampling.
float harmless_row_difference(Size frame);

Alignment blend(const Alignment& from, const Alignment& to, float share);

}  // namespace midview
