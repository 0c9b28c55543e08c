// Gives a disparity to the pixels that have none: those that one eye alone sees, and mismatches.
#pragma once

#include "core/stereo.hpp"

namespace midview {

class HoleFiller {
public:
    /// A surface's slant in sixteenths of disparity for kSlopeRun pixels.
    struct alignas(4) Slope {
        std::int16_t x;
        std::int16_t y;
    };
    struct alignas(16) SlopeSums {
        int rise[2];
        int count[2];
    };

    /// Fills the map of that side. `directions` is 4, 8 or 16. Results stay within `range`.
    void fill(const Device& device, Side side, ImageView<const Rgba> colour, EyePair<Disparity> maps,
              DisparityRange range, int directions, ImageView<Disparity> filled);

private:
    Image<SlopeSums> sums_;
    Image<Slope> slopes_;
};

}  // namespace midview
