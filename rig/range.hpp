// Chooses the disparities to search: all that the scene needs, as few more as may be, and seldom different ones.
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

/// At which ends of the range a dense match has piled up.
struct Pressure {
    bool on_min = false;
    bool on_max = false;
};

class RangeKeeper {
public:
    /// Starts from a range that suits most footage.
    explicit RangeKeeper(Size eye = {});

    /// The next scene stands alone. Until it comes, the range stays as it is.
    void start_shot() { scene_.reset(); }
    /// Widens the range at once if the scene needs it, and narrows it once several in a row have needed less.
    void add_scene(DisparityRange scene);
    void add_pressure(Pressure pressure);

    DisparityRange range() const { return range_; }
    /// The last one of this shot.
    std::optional<DisparityRange> scene() const { return scene_; }

private:
    DisparityRange with_margins(DisparityRange scene) const;

    Size eye_;
    DisparityRange range_;
    std::optional<DisparityRange> scene_;
    DisparityRange lately_;  ///< All that the scenes have needed since the range last changed or was reviewed.
    int scenes_to_review_ = 0;
};

}  // namespace midview
