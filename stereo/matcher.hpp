// The input that the three matchers share. Each matcher gives the same bits on the CPU and on CUDA, for any size and
// any signed range.
//
// A matcher is a class of the following form. It owns scratch buffers that only grow, and serves one thread at a time.
//
//     explicit XMatcher(Device device);
//     void match(const MatchTask& task, const XSettings& settings, ImageView<Disparity> left_map);
//     static std::size_t bytes_needed(const Device&, Size, int disparities, Cost, const XSettings&);
//
// match() queues the work that writes the left eye's map, which has the task's size. The caller gets the right eye's
// map by matching the mirrored and exchanged pair. bytes_needed() returns the size of the scratch buffers.
#pragma once

#include "core/stereo.hpp"

namespace midview {

/// The matching cost. stereo/cost/matching_cost.hpp defines each one and says where it is computed.
enum class Cost {
    grey,    ///< The absolute difference of luma.
    colour,  ///< The sum of the channels' absolute differences.
    census,  ///< The Hamming distance of census codes, which exposure does not disturb.
};

/// A rectified pair to match. The views lie in the memory of the matcher's device.
struct MatchTask {
    GreyPair grey;      ///< With Cost::colour, only SGM reads the grey pair, to adapt P2.
    StereoPair colour;  ///< The colour pair is read only for Cost::colour.
    DisparityRange range;
    Cost cost = Cost::census;

    Size size() const { return cost == Cost::colour ? colour.size() : grey.size(); }
};

}  // namespace midview
