// The matching costs of the local matcher and belief propagation on the CPU.
#pragma once

#include "stereo/cost/matching_cost.hpp"

namespace midview {

/// Computes the costs of a run of columns at one disparity. It stores each byte of the pixels as a separate plane with
/// wide margins, so that a run needs only plain vector loads.
class CostRows {
public:
    /// compute() works in whole vectors, so it may write this many costs past the end of a run.
    static constexpr int kOverrun = 32;
    static constexpr int kMaxRun = 512;

    /// Copies the images into planes, with margins wide enough for every disparity of `range`.
    void load(const CostImages& images, DisparityRange range);

    /// Writes the costs of `count` pairs of pixels in row `y`, from the columns `left_x` and `right_x` rightwards.
    /// `count` is at most kMaxRun. Several threads may call this at once.
    void compute(int y, int left_x, int right_x, int count, std::int16_t* costs) const;

    static std::size_t bytes_needed(Size size, int disparities, Cost cost);

private:
    Cost cost_ = Cost::census;
    int limit_ = 0;
    int width_ = 0;
    int margin_ = 0;
    /// Each row of the picture takes one row here for each plane.
    Image<std::uint8_t> left_;
    Image<std::uint8_t> right_;
};

}  // namespace midview
