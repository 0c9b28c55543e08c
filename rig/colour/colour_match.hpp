// Measures the right eye's gain and colour cast from the points that both eyes show.
#pragma once

#include <optional>
#include <vector>

#include "rig/alignment/eye_matcher.hpp"
#include "rig/settings.hpp"

namespace midview {

/// A fitted gain lies between this and its inverse, because more would raise noise and banding.
inline constexpr float kMostColourGain = 5;

/// Fits a gain for each channel, and a lift unless it is harmless. Returns nothing if too few matches are free of
/// clipping.
std::optional<ColourMatch> fit_colour(const EyeMatches& matches);

/// Returns the largest difference between two transfers in any channel, from shadows to highlights, in levels.
float level_difference(const ColourMatch& a, const ColourMatch& b);

/// A smaller level difference is left uncorrected. Matching tolerates it, and a view between two such cameras looks
/// most natural with a colour between theirs.
inline constexpr float kHarmlessLevelDifference = 12;

ColourMatch blend(const ColourMatch& from, const ColourMatch& to, float share);

}  // namespace midview
