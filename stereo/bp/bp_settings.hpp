// The settings of belief propagation.
#pragma once

namespace midview {

class Parameters;

inline constexpr int kMaxBpLevels = 6;

/// Neighbours whose disparities differ by n pixels cost min(n * smoothness, smoothness_limit), in the units of the
/// pixel cost.
struct BpSettings {
    int levels = 5;      ///< One level is plain loopy belief propagation.
    int iterations = 5;  ///< On each level; each updates one colour of a checkerboard, so there are at least two.
    int smoothness = 10;
    int smoothness_limit = 40;  ///< At most 255, so that a message fits bytes.
    int truncation = 15;        ///< Of grey and colour costs, in levels of one channel; at most 85, likewise.
    bool subpixel = true;       ///< Shared with the other matchers, and so not declared here.

    void declare(Parameters& parameters);
    bool operator==(const BpSettings&) const = default;
};

}  // namespace midview
