// How far and how near a frame's dense map reaches. One readback serves both the automatic range, which widens when
// the scene runs past it, and the displays that fit their depth to the scene.
#pragma once

#include <array>

#include "core/deferred.hpp"
#include "core/frame.hpp"
#include "rig/range/range_selector.hpp"

namespace midview {

/// Frames from queueing a measurement to using it. By then the device has normally finished it.
inline constexpr int kReadbackLag = 2;

struct DepthStatistics {
    DepthExtent extent;
    RangeOverflow overflow;
    float mismatch = 0;  ///< The share of the picture in which the map pairs up pixels that do not look alike.
};

class DepthMeter {
public:
    /// Queues the measurement of the left eye's map.
    Deferred<DepthStatistics> measure(const Device& device, const Frame& frame);

    static constexpr Size kGrid{64, 48};
    struct Samples {
        Disparity grid[kGrid.area()];  ///< Evenly spread over the map, for its percentiles.
        int at_min, at_max;            ///< Counts of the sure, textured samples at each end, on a finer grid.
        int mismatches;                ///< Counted on the coarser grid.
    };

private:
    Readback<Samples> samples_;
};

/// Smooths the depth extent over the source's time, through one shot.
class SmoothedExtent {
public:
    /// Takes a frame's measurement, and returns the extent to draw that frame with. The first measurement is waited
    /// for, and later ones act kReadbackLag frames late. A gap in time, or the same time again, starts afresh.
    DepthExtent update(const Deferred<DepthStatistics>& measurement, double time);

private:
    std::array<Deferred<DepthStatistics>, kReadbackLag> pending_;
    std::int64_t frame_ = 0;
    std::optional<double> time_;
    DepthExtent extent_;
};

}  // namespace midview
