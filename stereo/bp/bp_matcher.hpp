// Hierarchical belief propagation (Felzenszwalb and Huttenlocher, 2006). It seeks the map with the lowest energy, which
// is the sum of the matching costs and of the smoothness costs between each pixel and its four neighbours.
#pragma once

#include "stereo/cost/cost_rows.hpp"

namespace midview {

class Parameters;
struct Prerequisite;

inline constexpr int kMaxBpLevels = 6;

/// Neighbours whose disparities differ by n pixels cost min(n * smoothness, smoothness_limit), in the units of the
/// matching cost.
struct BpSettings {
    int levels = 5;      ///< One level is plain loopy belief propagation.
    int iterations = 5;  ///< Each level runs at least two, because one updates half of a checkerboard.
    int smoothness = 10;
    int smoothness_limit = 40;  ///< The limit is at most 255, so that a message fits in bytes.
    int truncation = 15;        ///< The limit of grey and colour costs, in levels of one channel, up to 85.
    bool subpixel = true;       ///< StereoSettings declares this for all matchers.

    /// `differences` is the prerequisite of what applies only to the grey and colour costs.
    void declare(Parameters& parameters, const Prerequisite& differences);
    bool operator==(const BpSettings&) const = default;
};

class BpMatcher {
public:
    explicit BpMatcher(Device device);

    void match(const MatchTask& task, const BpSettings& settings, ImageView<Disparity> left_map);

    static std::size_t bytes_needed(const Device& device, Size size, int disparities, Cost cost,
                                    const BpSettings& settings);

private:
    Device device_;
    EyeImages<CensusCode> census_;
    CostRows cost_rows_;  ///< Only the CPU uses this.
    Buffer volumes_;
};

}  // namespace midview
