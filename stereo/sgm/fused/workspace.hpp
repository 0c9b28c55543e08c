// The fused engine's memory, and its four kernels.
#pragma once

#include <vector_types.h>

#include "stereo/sgm/rules.hpp"

namespace midview::sgm::fused {

/// Pixels that a warp takes in one go, and between checkpoints.
inline constexpr int kChunk = 8;
inline constexpr int kMaxAxes = 4;
/// In the order of axis_step().
enum Axis { kRows, kColumns, kFalling, kRising };

/// Pixels are addressed by `column`, which is x + lead: the picture is padded on the left to whole chunks, and by
/// kMarginRows above and below. An edge that touches padding has P2 = 0, which restarts a path, so no walk tests
/// bounds.
struct Workspace {
    static constexpr int kMarginRows = kChunk + 1;

    Rules rules;
    Size size;
    int lane_labels;  ///< V: 4 or 8.
    int lead;
    int columns;

    /// The left census code, and a byte for each axis: P2 for the edge from the previous pixel.
    uint2* pixels;
    int pixel_pitch;
    /// The right codes that the labels 0 to 3 meet at a column, from column -32 V onwards.
    uint4* quads;
    int quad_pitch;
    /// For each axis, a byte a label at every chunk of every line.
    std::byte* checkpoints[kMaxAxes];
    /// For each axis but the rows, the sum of its two paths in a byte a cell.
    std::byte* sums[kMaxAxes];
    /// For each half of each row, set once a warp has left the rest of it to the next.
    int* handed_on;

    MIDVIEW_HD int labels() const { return 32 * lane_labels; }
    MIDVIEW_HD int lines(int axis) const {
        return axis == kRows ? size.height : columns + (axis == kColumns ? 0 : size.height - 1);
    }
    MIDVIEW_HD int checkpoints_a_line(int axis) const {
        const bool columns_limit = axis == kRows || (axis != kColumns && columns < size.height);
        return (columns_limit ? columns : size.height) / kChunk + 4;
    }
    /// A row is split by column modulo V, so that lanes, which are V labels apart, read adjacent quads.
    template <int V>
    MIDVIEW_HD int quad_index(int column, int y) const {
        return (y * V + (column & (V - 1))) * quad_pitch + (column >> (V == 4 ? 2 : 3));
    }
};

/// Fills in the pixels and quads.
void prepare(const Device& device, const Workspace& work, GreyPair grey);
/// Leaves the axis's checkpoints.
void scout(const Device& device, const Workspace& work, Axis axis);
/// Leaves the sums of an axis that has been scouted.
void sweep(const Device& device, const Workspace& work, Axis axis);
/// Sweeps the scouted rows, adds the other axes' sums, and picks the winners.
void decide(const Device& device, const Workspace& work, const Winners& winners);

}  // namespace midview::sgm::fused
