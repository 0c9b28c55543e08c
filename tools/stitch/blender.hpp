// Multi-band blending (Burt and Adelson). Fine detail switches pictures at the seam, and each coarser band is blended
// over twice the width. Blending is linear, so one Laplacian pyramid suffices: that of the two pictures' difference.
// The difference is sampled only along the seam and extrapolated from there, so neither a photo's border nor a moving
// object bleeds through.
#pragma once

#include <glm/vec3.hpp>
#include <vector>

#include "tools/stitch/seam.hpp"

namespace midview::stitching {

/// A pixel of the Gaussian pyramid. Each member is a mean over the full-size pixels that it covers.
struct alignas(8) GaussianPixel {
    glm::vec3 difference;  ///< The layer minus the panorama, counted as 0 away from the seam.
    float on_seam;
    float from_layer;
    float from_panorama;
};

/// A pixel of the partly collapsed Laplacian pyramid: the sum of the bands from the coarsest down to some level.
struct alignas(8) CollapsedPixel {
    glm::vec3 difference;
    glm::vec3 blended;  ///< The same sum, with each band multiplied by the layer's weight at that scale.
};

class Blender {
public:
    explicit Blender(Device device) : device_(std::move(device)) {}

    /// Returns the distance from the seam, in pixels, within which a blend of `levels` levels changes the picture.
    static int reach(int levels) { return 3 << levels; }

    /// Queues blending `layer` into `panorama`. Both views have the same size and are transparent where they hold no
    /// picture. A pixel of the coarsest band is 2^levels pixels wide, and `levels` must be at least 1.
    void blend(ImageView<const Rgba> layer, const Seam& seam, int levels, ImageView<Rgba> panorama);

private:
    struct Level {
        Image<GaussianPixel> gaussian;
        Image<CollapsedPixel> collapsed;
    };

    Device device_;
    std::vector<Level> levels_;  ///< The pyramid starts at half size; the full size is never stored.
};

}  // namespace midview::stitching
