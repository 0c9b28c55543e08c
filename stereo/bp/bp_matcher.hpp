// Hierarchical belief propagation (Felzenszwalb and Huttenlocher, 2006): seeks the map whose pixel costs and
// smoothness costs, between each pixel and its four neighbours, have the lowest sum.
#pragma once

#include "stereo/bp/bp_settings.hpp"
#include "stereo/cost/cost_rows.hpp"

namespace midview {

class BpMatcher {
public:
    explicit BpMatcher(Device device);

    void match(const MatchTask& task, const BpSettings& settings, ImageView<Disparity> left_map);

    static std::size_t bytes_needed(const Device& device, Size size, int disparities, Cost cost,
                                    const BpSettings& settings);

private:
    Device device_;
    CostImageStore images_;
    CostRows cost_rows_;  ///< On the CPU.
    Buffer volumes_;
};

}  // namespace midview
