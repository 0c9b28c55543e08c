// The fine half of coarse-to-fine matching: carries finished maps to twice their size.
#pragma once

#include "core/stereo.hpp"

namespace midview {

class Enlarger {
public:
    /// `coarse` belongs to `coarse_pair`, which is `pair` halved. Depth edges follow the full-size picture's, and sure
    /// pixels are matched again within a pixel of where the coarse map puts them.
    DisparityPair enlarge(const Device& device, const DisparityPair& coarse, const StereoPair& coarse_pair,
                          const StereoPair& pair, const GreyPair& grey, DisparityRange range);

private:
    EyeImages<Disparity> maps_;
    EyeImages<Confidence> confidence_;
};

}  // namespace midview
