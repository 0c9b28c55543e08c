// One report for a whole film, from those of frames all through it.
#pragma once

#include <span>

#include "rig/report.hpp"

namespace midview {

/// Alignment, colour and focus are medians; the ranges and the content take in every frame's; the matches are those of
/// the frame with the most inliers. There must be at least one report.
RigReport summarise(std::span<const RigReport> reports);

}  // namespace midview
