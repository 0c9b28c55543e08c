// Chooses the disparities to search: a range that covers the scene with little to spare, and seldom changes.
#pragma once

#include <algorithm>
#include <optional>

#include "core/stereo.hpp"

namespace midview {

/// The matchers work in multiples of this many disparities.
inline constexpr int kRangeStep = 32;

inline DisparityRange joined(DisparityRange a, DisparityRange b) {
    return {std::min(a.min, b.min), std::max(a.max, b.max)};
}

/// The ends of the range at which a dense match has piled up, which means that the scene continues past them.
struct RangeOverflow {
    bool at_min = false;
    bool at_max = false;
};

/// Returns a range that suits most footage of that size, for use until a scene has been measured.
DisparityRange usual_range(Size eye);

/// Chooses the range through one shot.
class RangeSelector {
public:
    /// `range` holds until the first scene is added.
    RangeSelector(Size eye, DisparityRange range) : eye_(eye), range_(range) {}

    /// Takes a measured extent of the scene. The range widens at once if it must, and narrows after several
    /// measurements in a row have needed less.
    void add_scene(DisparityRange scene);
    void add_overflow(RangeOverflow overflow);

    DisparityRange range() const { return range_; }
    /// Returns the last measured extent of the scene.
    std::optional<DisparityRange> scene() const { return scene_; }

private:
    DisparityRange with_margins(DisparityRange scene) const;

    Size eye_;
    DisparityRange range_;
    std::optional<DisparityRange> scene_;
    DisparityRange recent_need_;  ///< What the scene has needed since the last change or review.
    int scenes_to_review_ = 0;
};

}  // namespace midview
