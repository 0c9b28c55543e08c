// The minimum cut of an 8-connected grid, by push-relabel.
#pragma once

#include <cstdint>

#include "core/image.hpp"

namespace midview {

inline constexpr int kDirections = 8;

/// The neighbours in reading order.
MIDVIEW_HD constexpr int step_x(int direction) {
    return (direction + direction / 4) % 3 - 1;
}
MIDVIEW_HD constexpr int step_y(int direction) {
    return (direction + direction / 4) / 3 - 1;
}
MIDVIEW_HD constexpr int opposite(int direction) {
    return kDirections - 1 - direction;
}

/// The height of a node from which no flow can reach the sink.
inline constexpr int kCutOff = 1 << 30;

/// A residual network in the device's memory. Its planes have one size, and their rows lie end to end.
struct FlowGrid {
    /// What a node has from the source; if negative, what it can still give to the sink.
    ImageView<int> excess;
    /// What it can still send to each neighbour: 0 where that is off the grid. One plane a direction, stacked.
    ImageView<int> capacities;
    ImageView<int> heights;

    MIDVIEW_HD int nodes() const { return excess.width * excess.height; }
    MIDVIEW_HD int neighbour(int node, int direction) const {
        return node + step_y(direction) * excess.width + step_x(direction);
    }
    MIDVIEW_HD int& capacity(int node, int direction) const { return capacities.data[direction * nodes() + node]; }
};

/// Afterwards the heights are kCutOff on the source's side: the largest such side, so both back ends give the same.
/// The flow stays in the grid. To cut again with other terminal weights, add their changes to the excess.
class GridCutter {
public:
    explicit GridCutter(Device device) : device_(std::move(device)) {}

    /// Room for a network, whose excess and capacities the caller then sets. It lasts until the next call.
    FlowGrid make_grid(Size size);
    void cut(const FlowGrid& grid);

private:
    Device device_;
    Image<int> excess_;
    Image<int> capacities_;
    Image<int> heights_;
    Buffer scratch_;
};

void cut_on_cuda(const Device& device, const FlowGrid& grid, Buffer& scratch);

}  // namespace midview
