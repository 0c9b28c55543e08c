// One eye's map from the other's.
#pragma once

#include "core/stereo.hpp"

namespace midview {

class OtherEyeProjector {
public:
    /// Moves each known pixel of `map`, which is that side's, to where the other eye sees it. The nearest wins, and
    /// what nothing lands on is unknown.
    void project(const Device& device, Side side, ImageView<const Disparity> map, ImageView<Disparity> other);

private:
    Image<int> nearest_;
};

}  // namespace midview
