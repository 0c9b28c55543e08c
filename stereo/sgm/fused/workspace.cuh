// How the fused engine maps labels and lines to lanes, and the memory that its kernels share.
#pragma once

#include <vector_types.h>

#include <type_traits>

#include "stereo/sgm/engines.hpp"
#include "stereo/sgm/lane_path.cuh"

namespace midview::sgm::fused {

/// A group of G lanes follows one line of the picture, with V labels in each lane. A step's shuffles cost the same for
/// any V, so small groups take fewer instructions, but groups of 8 would leave a large card with too few warps.
template <int G, int V, int Chunk = (V <= 16 ? 8 : 4)>
struct Shape {
    static constexpr int kLanes = G;
    static constexpr int kLaneLabels = V;
    static constexpr int kLabels = G * V;
    /// The number of lines that a warp follows at once.
    static constexpr int kLines = kWarpSize / G;
    /// A chunk is this many consecutive pixels of a line, whose costs and sums must fit the registers.
    static constexpr int kChunk = Chunk;
    /// Rows are fewer than other lines, so their warps may have more registers and longer chunks.
    using ForRows = Shape<G, V, (V <= 8 ? 16 : V <= 12 ? 12 : Chunk)>;

    using Costs = LaneCosts<V>;
    using Packed = PackedCosts<V>;
    using Path = LanePath<G, V>;
    static constexpr int kCellBytes = G * sizeof(Packed);

    /// V planes hold every quad of a row once. With diagonal paths, further planes go on in the same way, so that the
    /// quads along a chunk lie at equal distances.
    MIDVIEW_HD static constexpr int quad_planes(bool diagonals) { return V + (diagonals ? Chunk - 1 : 0); }

    __device__ static int lane() { return threadIdx.x % G; }
    __device__ static int line() { return threadIdx.x / G; }
};

inline constexpr int kBandRows = 8;
inline constexpr int kTileQuads = 32;

inline constexpr int kMaxAxes = 4;
/// The axes are in the order of axis_step().
enum Axis { kRows, kColumns, kDiagonal, kAntidiagonal };

/// Returns the step along an axis towards the bottom of the picture, or along a row towards its right.
MIDVIEW_HD constexpr Step forward_step(int axis) {
    return {axis == kAntidiagonal ? -1 : axis == kColumns ? 0 : 1, axis == kRows ? 0 : 1};
}

/// A cell holds one byte for each label of a pixel.
template <class S>
class Cell {
public:
    /// Returns this lane's part of a cell in an array of cells.
    __device__ __forceinline__ Cell(std::byte* cells, unsigned index)
        : first_(reinterpret_cast<Vector*>(cells) + S::lane() + std::size_t(index) * (S::kLanes * kVectors)) {}

    __device__ __forceinline__ Cell operator+(int cells) const {
        Cell moved = *this;
        moved.first_ += cells * (S::kLanes * kVectors);
        return moved;
    }

    __device__ __forceinline__ typename S::Packed load() const {
        typename S::Packed packed;
        MIDVIEW_UNROLL
        for (int n = 0; n < kVectors; ++n) reinterpret_cast<Vector*>(&packed)[n] = first_[n * S::kLanes];
        return packed;
    }

    __device__ __forceinline__ void store(const typename S::Packed& packed) const {
        MIDVIEW_UNROLL
        for (int n = 0; n < kVectors; ++n) first_[n * S::kLanes] = reinterpret_cast<const Vector*>(&packed)[n];
    }

private:
    /// A lane's bytes are cut into vectors, and the lanes' vectors are interleaved, so that every access coalesces.
    static constexpr int kWords = S::Packed::kWords;
    using Vector = std::conditional_t<kWords % 4 == 0, uint4, std::conditional_t<kWords % 2 == 0, uint2, unsigned>>;
    static constexpr int kVectors = sizeof(typename S::Packed) / sizeof(Vector);

    Vector* first_;
};

/// Views of the engine's arrays. A warp runs past the picture's edges rather than test for them: P2 is 0 on every edge
/// that leaves the picture, which restarts a path, so what lies beyond has no effect.
///
/// The arrays hold the picture's upper half upside down, so that every line runs to higher rows from its middle
/// outwards. With the tiles and bands below, a chunk's addresses then differ by constants, which cost no instructions.
struct Workspace {
    Config config;
    Size size;
    int labels;  ///< The range's count, rounded up to the next Shape.
    /// The arrays cover the picture with `margin` more columns on the left, and have this size in all.
    Size padded;
    int margin;
    int upper_rows;  ///< The height of the upper half, in whole bands.

    /// For each two axes, each left pixel's census code and four bytes: P2 towards its predecessor and towards its
    /// successor, on the one axis and on the other.
    uint2* pixels[kMaxAxes / 2];
    /// A quad holds the four right codes that the labels 0 to 3 pair with a column.
    uint4* quads;
    int quad_planes;
    /// For each axis but the rows, a cell for each pixel with the sum of both paths. Until a chunk's sums are written,
    /// its first cell holds its checkpoint. The rows have only a cell for each chunk's checkpoint.
    std::byte* cells[kMaxAxes];
    /// For each axis and pixel, the offset that the inward path's step returned. A chunk's lie together.
    std::uint16_t* offsets[kMaxAxes];
    /// For each axis, a cell for each half of each line, with the state from which its outward path starts.
    std::byte* frontiers[kMaxAxes];
    /// A flag for each half of each warp's rows. A warp sets it when it has stored the frontier from which the next
    /// warp continues.
    int* frontier_ready;
    /// For each direction, the number of blocks of the winner-take-all pass that have asked for work in it. The rows'
    /// checkpoint pass zeroes these and the flags.
    int* tickets;

    MIDVIEW_HD int axes() const { return (config.paths + 1) / 2; }
    MIDVIEW_HD bool has_diagonals() const { return axes() > kDiagonal; }
    /// Converts a row of the picture to a row of the arrays, or back.
    MIDVIEW_HD int fold(int y) const { return y < upper_rows ? upper_rows - 1 - y : y; }

    MIDVIEW_HD unsigned pixel_index(int x, int row) const { return row * padded.width + margin + x; }
    /// The cells of sums lie in bands of rows, column after column.
    MIDVIEW_HD unsigned cell_index(int x, unsigned row) const {
        return pixel_index(x, row / kBandRows) * kBandRows + row % kBandRows;
    }

    /// Returns the index of the quad that lies `entries` times V columns left of a pixel. A row is split into planes by
    /// column modulo V, so that neighbouring lanes, which are V labels apart, read adjacent entries. The planes are cut
    /// into tiles, each of which is stored whole, row after row.
    template <unsigned V>
    MIDVIEW_HD unsigned quad_index(int x, int row, int entries) const {
        const unsigned column = x + margin + labels, entry = column / V - entries;
        return ((entry / kTileQuads * padded.height + row) * quad_planes + column % V) * kTileQuads +
               entry % kTileQuads;
    }
};

}  // namespace midview::sgm::fused
