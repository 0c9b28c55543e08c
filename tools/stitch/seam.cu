#include "tools/stitch/seam.hpp"

#include "core/for_each_pixel.hpp"
#include "core/trace/trace.hpp"

namespace midview::stitching {
namespace {

using Coverage = SeamCell::Coverage;

constexpr int kSamplesPerSide = 4;

/// Computes each cell's coverage and cost. It compares single pixels, not means, because misaligned fine detail is
/// visible too. The samples reach one step past the cell, because the seam is smoothed afterwards.
struct CompareCells {
    /// A minimum cost keeps the seam short where the pictures are equal.
    static constexpr int kMinCost = 4;

    ImageView<const Rgba> panorama;
    ImageView<const Rgba> layer;
    int spacing;
    ImageView<SeamCell> cells;

    /// Returns a cost that grows towards the overlap's borders, where lenses are darkest and softest. It also gives the
    /// flow between equal pictures a single bottleneck, which the cut finds much sooner than one of many.
    MIDVIEW_HD int border_cost(int u, int v) const {
        constexpr int kProbes = 8, kCellsPerProbe = 3;
        const auto only_one = [&](int x, int y) {
            return (panorama.clamped(x, y).a == 0) != (layer.clamped(x, y).a == 0);
        };
        for (int probe = 1; probe <= kProbes; ++probe) {
            const int far = probe * kCellsPerProbe * kSamplesPerSide * spacing;
            if (only_one(u - far, v) || only_one(u + far, v) || only_one(u, v - far) || only_one(u, v + far))
                return kMinCost + kProbes + 1 - probe;
        }
        return kMinCost;
    }

    MIDVIEW_HD void operator()(int x, int y) const {
        int in_panorama = 0, in_layer = 0, in_both = 0, squares = 0;
        for (int j = -1; j <= kSamplesPerSide; ++j) {
            for (int i = -1; i <= kSamplesPerSide; ++i) {
                const int u = (x * kSamplesPerSide + i) * spacing + spacing / 2;
                const int v = (y * kSamplesPerSide + j) * spacing + spacing / 2;
                const Rgba base = panorama.clamped(u, v), added = layer.clamped(u, v);
                in_panorama += base.a != 0;
                in_layer += added.a != 0;
                if (base.a == 0 || added.a == 0) continue;
                ++in_both;
                squares += colour_distance(base, added) * colour_distance(base, added);
            }
        }
        const Coverage coverage = in_panorama > in_layer   ? Coverage::panorama
                                  : in_layer > in_panorama ? Coverage::layer
                                  : in_both > 0            ? Coverage::both
                                                           : Coverage::neither;
        const int border = border_cost(x * kSamplesPerSide * spacing, y * kSamplesPerSide * spacing);
        // Squaring makes one large difference cost more than a long faint one, which blending hides.
        cells(x, y) = {coverage, std::int16_t(border + squares / (32 * std::max(in_both, 1)))};
    }
};

/// Builds the graph. Its nodes are the cells that both pictures cover. Cells that only the panorama covers are the
/// source, and those that only the layer covers are the sink.
struct LinkCells {
    ImageView<const SeamCell> cells;
    FlowGrid grid;

    MIDVIEW_HD void operator()(int x, int y) const {
        const SeamCell own = cells(x, y);
        int excess = 0;
        for (int direction = 0; direction < kDirections; ++direction) {
            const int dx = step_x(direction), dy = step_y(direction);
            const bool linked = own.coverage == Coverage::both && cells.contains(x + dx, y + dy);
            const SeamCell other = linked ? cells(x + dx, y + dy) : SeamCell{Coverage::neither, 0};
            const int weight = (own.cost + other.cost) * (dx != 0 && dy != 0 ? 2 : 3);
            grid.capacity(y * cells.width + x, direction) = other.coverage == Coverage::both ? weight : 0;
            // A seam along a photo's border leaves nothing to blend with on one side, so it costs double.
            if (other.coverage == Coverage::panorama) excess += 2 * weight;
            if (other.coverage == Coverage::layer) excess -= 2 * weight;
        }
        grid.excess(x, y) = excess;
    }
};

/// Sets each cell's weight to the layer's share of the 3x3 cells around it, which smooths the cut's steps.
struct SmoothWeights {
    ImageView<const SeamCell> cells;
    ImageView<const int> heights;
    ImageView<float> weights;

    MIDVIEW_HD void operator()(int x, int y) const {
        int covered = 0, by_layer = 0;
        for (int i = 0; i < 9; ++i) {
            const int u = x + i % 3 - 1, v = y + i / 3 - 1;
            const Coverage coverage = cells.clamped(u, v).coverage;
            covered += coverage != Coverage::neither;
            by_layer += coverage == Coverage::layer || (coverage == Coverage::both && heights.clamped(u, v) != kCutOff);
        }
        weights(x, y) = float(by_layer) / float(std::max(covered, 1));
    }
};

}  // namespace

Seam SeamFinder::find(ImageView<const Rgba> panorama, ImageView<const Rgba> layer, int cell_side,
                      Image<float>& weights) {
    const TraceScope scope(device_, "seam");
    const int spacing = std::max(1, cell_side / kSamplesPerSide);
    const int side = spacing * kSamplesPerSide;
    const Size size{ceil_div(layer.width, side), ceil_div(layer.height, side)};
    for_each_pixel(device_, size, CompareCells{panorama, layer, spacing, cells_.resize(device_, size)});
    const FlowGrid grid = graph_.resize(size);
    for_each_pixel(device_, size, LinkCells{cells_, grid});
    graph_.cut();
    for_each_pixel(device_, size, SmoothWeights{cells_, grid.heights, weights.resize(device_, size)});
    return {weights, 1 / float(side)};
}

}  // namespace midview::stitching
