// Measures how much softer one eye is than the other.
//
// Blurring a patch step by step lowers its gradient energy: quickly while it is sharp, then ever more slowly. A softer
// eye follows the same curve from a later step, and that offset gives the variance of the blur between the eyes. Only
// ratios within one eye's patch are used, so neither exposure nor a match's exact position matters.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "rig/alignment/eye_matcher.hpp"

namespace midview {

/// The energies of one patch, summed under a window over its middle.
struct BlurSeries {
    static constexpr int kSteps = 16;
    /// Each step is the kernel 1 2 1 along both axes.
    static constexpr float kVariancePerStep = 0.5f;

    std::int64_t gradient_energy[kSteps];  ///< Squared central differences after each step.
    std::int64_t noise_energy;             ///< The squared response to 1 -2 1 along both axes.
};

class FocusMeter {
public:
    /// Returns the σ, in pixels, of the Gaussian blur that makes the sharper eye like the other; it is positive if the
    /// right eye is the softer. Returns nothing if the eyes share too little detail. The call waits for the device.
    std::optional<float> measure(const Device& device, Frame eyes);

    /// The side of a patch, in cells.
    static constexpr int kSide = 48;

private:
    std::vector<Match> find_matches(const Device& device, Frame& eyes);
    /// Returns the series of the left and then the right patch of each match. A cell is `cell` pixels a side.
    std::vector<BlurSeries> blur_patches(const Device& device, const StereoPair& eyes, std::span<const Match> matches,
                                         int cell);

    EyeMatcher matcher_;
    Image<Match> matches_;
    Readback<BlurSeries> series_;
};

/// Returns the σ up to which two eyes count as equally sharp.
float harmless_focus_mismatch(Size frame);

}  // namespace midview
