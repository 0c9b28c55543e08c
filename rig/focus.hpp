// Measures how much softer one eye is than the other.
//
// Blurring a patch step by step wears down its slopes: quickly while it is sharp, then ever more slowly. A softer eye
// follows the same curve from further along it, and how much further is the variance of the blur between them. Only
// ratios within each eye's own patch count, so neither exposure nor a match's exact place matters.
#pragma once

#include <optional>
#include <vector>

#include "rig/eye_matcher.hpp"

namespace midview {

/// Sums over the middle of a patch, under one window.
struct BlurSeries {
    static constexpr int kSteps = 16;
    /// Each step is the kernel 1 2 1 along both axes.
    static constexpr float kVariancePerStep = 0.5f;

    std::int64_t slopes[kSteps];  ///< Of squared central differences, after one step, two, and so on.
    std::int64_t grain;           ///< Of the squared response to 1 -2 1 along both axes, which is nearly all noise.
};

/// The host's half is in focus.cpp, the device's in blur_series.cu.
class FocusGauge {
public:
    /// The σ, in pixels, of the Gaussian blur that makes the sharper eye like the other: positive if the right eye is
    /// the softer. Empty if they share too little detail. It waits for the device.
    std::optional<float> measure(const Device& device, const StereoPair& eyes);

    /// The side of a patch, in cells.
    static constexpr int kSide = 48;

private:
    std::vector<Match> find_matches(const Device& device, const StereoPair& eyes);
    /// Of the patches around the matches, in cells of `cell` pixels a side: left then right for each.
    std::span<const BlurSeries> blur_patches(const Device& device, const StereoPair& eyes,
                                             std::span<const Match> matches, int cell);

    EyeMatcher matcher_;
    Image<Match> matches_;
    Readback<BlurSeries> series_;
};

/// The σ up to which two eyes count as equally sharp.
float harmless_focus_mismatch(Size frame);

}  // namespace midview
