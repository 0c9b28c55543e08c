// Local matching: each pixel takes the disparity whose costs, summed over a window, are lowest. Ties go to the lowest
// disparity. Cost, aggregation and selection are one pass, so no cost volume is ever stored.
#pragma once

#include "stereo/cost/cost_rows.hpp"
#include "stereo/local/local_settings.hpp"

namespace midview {

class LocalMatcher {
public:
    explicit LocalMatcher(Device device);

    void match(const MatchTask& task, const LocalSettings& settings, ImageView<Disparity> left_map);

    /// The map in the frame of the view at `position`, which is held between 0 (the left eye) and 1 (the right). Its
    /// pixel x pairs the left pixel x + position * d, rounded, with the right pixel d further left.
    void match_view(const MatchTask& task, const LocalSettings& settings, float position, ImageView<Disparity> map);

    static std::size_t bytes_needed(const Device& device, Size size, int disparities, Cost cost,
                                    const LocalSettings& settings);

private:
    Device device_;
    CostImageStore images_;
    CostRows cost_rows_;                ///< On the CPU.
    Image<std::uint32_t> lowest_sums_;  ///< On CUDA, for a range that takes several passes.
};

}  // namespace midview
