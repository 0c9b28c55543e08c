// Seam finding by graph cut. The seam between a new layer and the panorama so far follows the path where the two differ
// least, so an object that moved comes whole from one of them.
#pragma once

#include "core/colour.hpp"
#include "tools/cut/graph_cut.hpp"
#include "tools/stitch/intrinsics.hpp"
#include "vision/imgproc/interpolate.hpp"

namespace midview::stitching {

/// A view of a seam, as blending weights on a coarse grid of cells.
struct Seam {
    ImageView<const float> weights;  ///< The layer's weight in each cell.
    float cells_per_pixel;

    /// Returns the layer's weight at a pixel. It exceeds a half on the layer's side, and is exactly 0 or 1 except
    /// within two cells of the seam.
    MIDVIEW_HD float weight(int x, int y) const {
        return level_between(weights, enlarged({float(x), float(y)}, cells_per_pixel));
    }
};

/// A square of pixels, which is one node of the graph.
struct SeamCell {
    enum class Coverage : std::uint8_t { neither, panorama, layer, both };
    Coverage coverage;
    std::int16_t cost;  ///< The cost of a seam that passes beside the cell.
};

class SeamFinder {
public:
    explicit SeamFinder(const Device& device) : device_(device), graph_(device) {}

    /// Queues a minimum cut between two views of one size, which are transparent where they hold no picture. Cells are
    /// about `cell_side` pixels wide. The result is a view of `weights`, which is resized to hold it.
    Seam find(ImageView<const Rgba> panorama, ImageView<const Rgba> layer, int cell_side, Image<float>& weights);

private:
    Device device_;
    GridGraph graph_;
    Image<SeamCell> cells_;
};

}  // namespace midview::stitching
