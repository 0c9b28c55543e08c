#include "tools/stitch/seam.hpp"

#include "core/for_each_pixel.hpp"
#include "core/trace/trace.hpp"

namespace midview::stitching {
namespace {

using Claim = SeamCell::Claim;

constexpr int kSamplesPerSide = 4;

/// Compares single pixels, not means, since fine detail that is out of line shows as well. The samples reach one past
/// the cell, because the seam is rounded afterwards.
struct CompareCells {
    /// Keeps a seam through equal pictures short.
    static constexpr int kLeastCost = 4;

    ImageView<const Rgba> panorama;
    ImageView<const Rgba> layer;
    int spacing;
    ImageView<SeamCell> cells;

    /// Grows towards the overlap's sides, where lenses are darkest and softest. It also gives the flow between equal
    /// pictures one narrowest place, which the cut finds much sooner than one of many.
    MIDVIEW_HD int cost_of_place(int u, int v) const {
        constexpr int kProbes = 8, kCellsPerProbe = 3;
        const auto lone = [&](int x, int y) { return (panorama.clamped(x, y).a == 0) != (layer.clamped(x, y).a == 0); };
        for (int probe = 1; probe <= kProbes; ++probe) {
            const int far = probe * kCellsPerProbe * kSamplesPerSide * spacing;
            if (lone(u - far, v) || lone(u + far, v) || lone(u, v - far) || lone(u, v + far))
                return kLeastCost + kProbes + 1 - probe;
        }
        return kLeastCost;
    }

    MIDVIEW_HD void operator()(int x, int y) const {
        int in_panorama = 0, in_layer = 0, in_both = 0, squares = 0;
        for (int j = -1; j <= kSamplesPerSide; ++j) {
            for (int i = -1; i <= kSamplesPerSide; ++i) {
                const int u = (x * kSamplesPerSide + i) * spacing + spacing / 2;
                const int v = (y * kSamplesPerSide + j) * spacing + spacing / 2;
                const Rgba old = panorama.clamped(u, v), fresh = layer.clamped(u, v);
                in_panorama += old.a != 0;
                in_layer += fresh.a != 0;
                if (old.a == 0 || fresh.a == 0) continue;
                ++in_both;
                squares += colour_distance(old, fresh) * colour_distance(old, fresh);
            }
        }
        const Claim claim = in_panorama > in_layer   ? Claim::panorama
                            : in_layer > in_panorama ? Claim::layer
                            : in_both > 0            ? Claim::both
                                                     : Claim::nobody;
        const int place = cost_of_place(x * kSamplesPerSide * spacing, y * kSamplesPerSide * spacing);
        // Squares make one glaring difference dearer than a long faint one, which blending hides.
        cells(x, y) = {claim, std::int16_t(place + squares / (32 * std::max(in_both, 1)))};
    }
};

/// The nodes are the cells that both claim. The panorama's own cells are the source, and the layer's the sink.
struct LinkCells {
    ImageView<const SeamCell> cells;
    FlowGrid grid;

    MIDVIEW_HD void operator()(int x, int y) const {
        const SeamCell own = cells(x, y);
        int excess = 0;
        for (int direction = 0; direction < kDirections; ++direction) {
            const int dx = step_x(direction), dy = step_y(direction);
            const bool linked = own.claim == Claim::both && cells.contains(x + dx, y + dy);
            const SeamCell other = linked ? cells(x + dx, y + dy) : SeamCell{Claim::nobody, 0};
            const int weight = (own.cost + other.cost) * (dx != 0 && dy != 0 ? 2 : 3);
            grid.capacity(y * cells.width + x, direction) = other.claim == Claim::both ? weight : 0;
            // A seam along a photograph's edge leaves nothing to blend with on one side, and so costs more.
            if (other.claim == Claim::panorama) excess += 2 * weight;
            if (other.claim == Claim::layer) excess -= 2 * weight;
        }
        grid.excess(x, y) = excess;
    }
};

/// The layer's share of the cells around each, which rounds the cut's steps off.
struct ShareOut {
    ImageView<const SeamCell> cells;
    ImageView<const int> heights;
    ImageView<float> shares;

    MIDVIEW_HD void operator()(int x, int y) const {
        int claimed = 0, by_layer = 0;
        for (int i = 0; i < 9; ++i) {
            const int u = x + i % 3 - 1, v = y + i / 3 - 1;
            const Claim claim = cells.clamped(u, v).claim;
            claimed += claim != Claim::nobody;
            by_layer += claim == Claim::layer || (claim == Claim::both && heights.clamped(u, v) != kCutOff);
        }
        shares(x, y) = float(by_layer) / float(std::max(claimed, 1));
    }
};

}  // namespace

Seam SeamFinder::find(ImageView<const Rgba> panorama, ImageView<const Rgba> layer, int cell_side) {
    const TraceScope scope(device_, "seam");
    const int spacing = std::max(1, cell_side / kSamplesPerSide);
    const int side = spacing * kSamplesPerSide;
    const Size size{ceil_div(layer.width, side), ceil_div(layer.height, side)};
    for_each_pixel(device_, size, CompareCells{panorama, layer, spacing, cells_.resize(device_, size)});
    const FlowGrid grid = cutter_.make_grid(size);
    for_each_pixel(device_, size, LinkCells{cells_, grid});
    cutter_.cut(grid);
    for_each_pixel(device_, size, ShareOut{cells_, grid.heights, shares_.resize(device_, size)});
    return {shares_, 1 / float(side)};
}

}  // namespace midview::stitching
