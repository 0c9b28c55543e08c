#include "rig/colour/colour_match.hpp"

#include "rig/alignment/robust_fit.hpp"

namespace midview {
namespace {

constexpr std::size_t kFewestSamples = 10;
constexpr float kWidestCutoff = 24;
constexpr float kNarrowestCutoff = 3;
constexpr float kShadow = 40;
constexpr float kHighlight = 190;
constexpr float kSteepestSlope = 2 * (kMostColourGain - 1) / (kMostColourGain + 1);

/// Returns the median slope through the origin, and reorders the equations.
float median_slope(std::vector<Equation<2>>& equations) {
    const auto slope = [](const Equation<2>& equation) { return equation.value / (equation.terms[0] + 1); };
    const auto middle = equations.begin() + std::ssize(equations) / 2;
    std::nth_element(equations.begin(), middle, equations.end(),
                     [&](const auto& a, const auto& b) { return slope(a) < slope(b); });
    return slope(*middle);
}

}  // namespace

std::optional<ColourMatch> fit_colour(const EyeMatches& matches) {
    ColourMatch colour, gain_only;
    std::vector<Equation<2>> equations;
    for (std::size_t channel = 0; channel < 3; ++channel) {
        // The eyes' difference is regressed on their mean. Both eyes are equally noisy, so regressing one on the other
        // would underestimate the gain.
        equations.clear();
        float right_sum = 0;
        for (const EyeMatch& match : matches.all) {
            const float left = match.left[channel];
            const float right = match.right[channel];
            if (left < 0 || right < 0) continue;
            equations.push_back({{(left + right) / 2, 1}, left - right});
            right_sum += right;
        }
        if (equations.size() < kFewestSamples) return std::nullopt;
        const float start = median_slope(equations);
        const auto [slope, intercept] = RobustFit<2>::refine(equations, {start, 0}, kWidestCutoff, kNarrowestCutoff);
        const float half = std::clamp(slope, -kSteepestSlope, kSteepestSlope) / 2;
        colour.gain[channel] = (1 + half) / (1 - half);
        colour.lift[channel] = intercept / (1 - half);
        // This gain alone gives the same result as the gain and the lift at the samples' mean level.
        const float mean_level = std::max(right_sum / float(equations.size()), 1.0f);
        gain_only.gain[channel] =
            std::clamp(colour.gain[channel] + colour.lift[channel] / mean_level, 1 / kMostColourGain, kMostColourGain);
    }
    // Exposure and white balance are gains. A small lift is more often the scene's own gloss or flare.
    return level_difference(colour, gain_only) < kHarmlessLevelDifference ? gain_only : colour;
}

float level_difference(const ColourMatch& a, const ColourMatch& b) {
    float most = 0;
    for (std::size_t c = 0; c < 3; ++c) {
        for (float level : {kShadow, kHighlight}) {
            most = std::max(most, std::abs((a.gain[c] - b.gain[c]) * level + a.lift[c] - b.lift[c]));
        }
    }
    return most;
}

ColourMatch blend(const ColourMatch& from, const ColourMatch& to, float share) {
    ColourMatch mixed;
    for (std::size_t c = 0; c < 3; ++c) {
        mixed.gain[c] = std::lerp(from.gain[c], to.gain[c], share);
        mixed.lift[c] = std::lerp(from.lift[c], to.lift[c], share);
    }
    return mixed;
}

}  // namespace midview
