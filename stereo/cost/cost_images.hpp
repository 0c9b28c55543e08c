// What the local and belief-propagation matchers compute their pixel costs from.
#pragma once

#include "stereo/cost/census.hpp"
#include "stereo/matcher.hpp"

namespace midview {

/// A truncation that cuts nothing off.
inline constexpr int kNoTruncation = 255;

/// The highest cost of a pixel. `truncation` is in levels of one channel, and does not apply to census.
constexpr int cost_limit(Cost cost, int truncation) {
    return cost == Cost::census ? kCensusBits : cost == Cost::colour ? 3 * truncation : truncation;
}

/// Where a match leaves the picture, grey and colour costs take the edge's pixel, and census costs are neutral.
struct CostImages {
    Cost cost = Cost::census;
    int limit = 0;
    Size size;
    /// Only the pair of that cost is read.
    GreyPair grey;
    StereoPair colour;
    EyePair<CensusCode> census;
};

/// Owns the census codes behind a CostImages.
class CostImageStore {
public:
    /// The result lasts until the next call.
    CostImages prepare(const Device& device, const MatchTask& task, int truncation);

    static std::size_t bytes_needed(Size size, Cost cost);

private:
    Image<CensusCode> left_;
    Image<CensusCode> right_;
};

}  // namespace midview
