// Decides where a new layer takes over from the panorama so far: along the path where the two differ least, so that
// what moved or shifted comes whole from one of them.
#pragma once

#include "core/colour.hpp"
#include "tools/cut/flow_grid.hpp"
#include "tools/stitch/optics.hpp"
#include "vision/imgproc/interpolate.hpp"

namespace midview::stitching {

struct Seam {
    ImageView<const float> shares;  ///< One for each cell.
    float cells_per_pixel;

    /// Above a half on the layer's side. It is exactly 0 or 1, except within two cells of the seam.
    MIDVIEW_HD float share(int x, int y) const {
        return level_between(shares, enlarged({float(x), float(y)}, cells_per_pixel));
    }
};

/// What a square of pixels holds.
struct SeamCell {
    enum class Claim : std::uint8_t { nobody, panorama, layer, both };
    Claim claim;
    std::int16_t cost;  ///< Of a seam beside it.
};

class SeamFinder {
public:
    explicit SeamFinder(const Device& device) : device_(device), cutter_(device) {}

    /// Queues a minimum cut between two views of one size, which are transparent where they hold nothing. Cells are
    /// about `cell_side` pixels wide. The seam lasts until the next call.
    Seam find(ImageView<const Rgba> panorama, ImageView<const Rgba> layer, int cell_side);

private:
    Device device_;
    GridCutter cutter_;
    Image<SeamCell> cells_;
    Image<float> shares_;
};

}  // namespace midview::stitching
