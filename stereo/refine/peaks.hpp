// Removes the small islands of disparity that mismatches leave.
#pragma once

#include "core/stereo.hpp"

namespace midview {

class PeakRemover {
public:
    /// Makes unknown every patch of fewer than `min_area` pixels. A patch is joined by steps of at most one pixel of
    /// disparity between neighbours in a row or a column.
    void remove(const Device& device, int min_area, ImageView<Disparity> map);

private:
    Image<int> parents_;
    Image<int> areas_;
};

}  // namespace midview
