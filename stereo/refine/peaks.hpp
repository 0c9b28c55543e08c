// Removes the small islands of disparity that mismatches leave.
#pragma once

#include "core/stereo.hpp"

namespace midview {

class PeakRemover {
public:
    /// Sixteen pixels of a row, a bit each.
    struct alignas(8) Strip {
        std::uint16_t starts;  ///< It is the first of a run of joined pixels within the strip.
        std::uint16_t west;    ///< It is joined to the pixel on its left.
        std::uint16_t north;
    };

    /// Makes unknown every patch of fewer than `min_area` pixels. A patch is joined by steps of at most one pixel of
    /// disparity between neighbours in a row or a column.
    void remove(const Device& device, int min_area, ImageView<Disparity> map);

private:
    Image<Strip> strips_;
    Image<int> parents_;
    Image<int> areas_;
};

}  // namespace midview
