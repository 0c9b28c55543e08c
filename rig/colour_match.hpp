// Measures the right eye's gain and colour cast from the points that both eyes show.
#pragma once

#include <optional>
#include <vector>

#include "rig/eye_matcher.hpp"
#include "rig/flaws.hpp"

namespace midview {

class ColourFitter {
public:
    /// Empty if too few matches are free of clipping.
    std::optional<ColourMatch> fit(const EyeMatches& matches);

private:
    std::vector<Equation<2>> equations_;
};

/// The most that the two differ in any channel from shadows to highlights, in levels.
float level_difference(const ColourMatch& a, const ColourMatch& b);

/// The level difference that is better left alone: matching bears it, and a view between two such cameras looks most
/// natural with a colour between theirs.
inline constexpr float kHarmlessLevelDifference = 12;

ColourMatch blend(const ColourMatch& from, const ColourMatch& to, float share);

}  // namespace midview
