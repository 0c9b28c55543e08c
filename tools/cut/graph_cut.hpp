// Graph cut: the minimum cut of an 8-connected grid, by push-relabel maximum flow.
#pragma once

#include <cstdint>

#include "core/image.hpp"

namespace midview {

inline constexpr int kDirections = 8;

/// Directions number a node's eight neighbours in reading order. These functions return a direction's offsets and its
/// reverse.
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

/// A view of a residual network in the device's memory. Its planes have no padding between rows.
struct FlowGrid {
    /// A node's excess flow from the source or, if negative, its residual capacity to the sink.
    ImageView<int> excess;
    /// The residual capacity to each neighbour, as one plane for each direction. Edges that leave the grid must be 0.
    ImageView<int> capacities;
    ImageView<int> heights;

    MIDVIEW_HD int nodes() const { return excess.width * excess.height; }
    MIDVIEW_HD int neighbour(int node, int direction) const {
        return node + step_y(direction) * excess.width + step_x(direction);
    }
    MIDVIEW_HD int& capacity(int node, int direction) const { return capacities.data[direction * nodes() + node]; }
};

/// Owns a flow network and cuts it.
class GridGraph {
public:
    explicit GridGraph(Device device) : device_(std::move(device)) {}

    /// Sets the size and returns a view of the network, whose excess and capacities the caller must then set.
    FlowGrid resize(Size size);

    /// Queues the cut. Afterwards the heights are kCutOff on the source's side. Of all minimum cuts it is the one with
    /// the largest source side, so both back ends agree. The flow stays in the network: to cut again with other
    /// terminal weights, add their changes to the excess.
    void cut();

private:
    Device device_;
    Image<int> excess_;
    Image<int> capacities_;
    Image<int> heights_;
    Buffer scratch_;
};

/// The CUDA body of GridGraph::cut().
void cut_on_cuda(const Device& device, const FlowGrid& grid, Buffer& scratch);

}  // namespace midview
