// The memory that the fused engine's kernels share.
#pragma once

#include <vector_types.h>

#include "stereo/sgm/engines.hpp"

namespace midview::sgm::fused {

/// A chunk is this many consecutive pixels of a line. A warp processes a chunk at a time, and each has a checkpoint.
inline constexpr int kChunk = 8;
inline constexpr int kMaxAxes = 4;
/// The axes are in the order of axis_step().
enum Axis { kRows, kColumns, kDiagonal, kAntidiagonal };

/// Views of the engine's arrays. Pixels are addressed by `column`, which is x + left_padding. The picture is padded on
/// the left to whole chunks, and by kMarginRows above and below. An edge that touches padding has P2 = 0, which
/// restarts a path, so aggregation needs no bounds tests.
struct Workspace {
    static constexpr int kMarginRows = kChunk + 1;

    Config config;
    Size size;
    int lane_labels;  ///< The number of labels in a lane, 4 or 8, which the kernels call V.
    int left_padding;
    int columns;

    /// Each pixel's left census code, and a byte for each axis that holds P2 for the edge from the previous pixel.
    uint2* pixels;
    int pixel_pitch;
    /// A quad holds the four right codes that the labels 0 to 3 pair with a column. The quads start at column -32 V.
    uint4* quads;
    int quad_pitch;
    /// For each axis, a path's state at every chunk of every line, in one byte a label.
    std::byte* checkpoints[kMaxAxes];
    /// For each axis but the rows, the sum of its two paths, in one byte a cell.
    std::byte* sums[kMaxAxes];
    /// A flag for each half of each row. A warp sets it when it has stored the frontier from which the next warp
    /// continues.
    int* frontier_ready;
    /// The number of blocks of the winner-take-all pass that have started. The rows' checkpoint pass zeroes it.
    int* started_blocks;

    MIDVIEW_HD int labels() const { return 32 * lane_labels; }
    MIDVIEW_HD int lines(int axis) const {
        return axis == kRows ? size.height : columns + (axis == kColumns ? 0 : size.height - 1);
    }
    MIDVIEW_HD int checkpoints_per_line(int axis) const {
        const bool columns_limit = axis == kRows || (axis != kColumns && columns < size.height);
        return (columns_limit ? columns : size.height) / kChunk + 4;
    }
    /// Returns the index of a column's quad. A row is split by column modulo V, so that neighbouring lanes, which are V
    /// labels apart, read adjacent quads.
    template <int V>
    MIDVIEW_HD int quad_index(int column, int y) const {
        return (y * V + (column & (V - 1))) * quad_pitch + (column >> (V == 4 ? 2 : 3));
    }
};

}  // namespace midview::sgm::fused
