// Pixel costs on the CPU, a run of columns at one disparity at a time.
#pragma once

#include "stereo/cost/cost_images.hpp"

namespace midview {

/// Holds each byte of the pixels as a plane of its own with wide margins, so that a run takes only vector loads.
class CostRows {
public:
    /// Runs are computed in whole vectors, so they may write this many costs past their end.
    static constexpr int kOverrun = 32;
    static constexpr int kLongestRun = 512;

    /// Readies matches that leave the picture by no more than a disparity of `range`.
    void load(const CostImages& images, DisparityRange range);

    /// The costs of `count` pairs of pixels in row `y`, from the columns `left_x` and `right_x` rightwards.
    void compute(int y, int left_x, int right_x, int count, std::int16_t* costs) const;

    static std::size_t bytes_needed(Size size, int disparities, Cost cost);

private:
    Cost cost_ = Cost::census;
    int limit_ = 0;
    int width_ = 0;
    int margin_ = 0;
    /// A row of the picture is one row here for each plane.
    Image<std::uint8_t> left_;
    Image<std::uint8_t> right_;
};

}  // namespace midview
