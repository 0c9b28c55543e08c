// What the three matchers share. Each gives the same bits on the CPU and on CUDA, for any size and signed range.
//
// A matcher is a class of this form, whose buffers only grow:
//
//     explicit XMatcher(Device device);
//     void match(const MatchTask& task, const XSettings& settings, ImageView<Disparity> left_map);
//     static std::size_t bytes_needed(const Device&, Size, int disparities, Cost, const XSettings&);
//
// It makes the left eye's map. The right eye's is the same work on the mirrored, exchanged pair.
#pragma once

#include "core/stereo.hpp"

namespace midview {

/// How unlike two pixels are.
enum class Cost {
    grey,    ///< Absolute difference of luma.
    colour,  ///< Sum of the channels' absolute differences.
    census,  ///< Hamming distance of census codes (stereo/cost/census.hpp), which exposure does not disturb.
};

struct MatchTask {
    GreyPair grey;      ///< With Cost::colour, only SGM reads it.
    StereoPair colour;  ///< Read for Cost::colour only.
    DisparityRange range;
    Cost cost = Cost::census;

    Size size() const { return cost == Cost::colour ? colour.size() : grey.size(); }
};

}  // namespace midview
