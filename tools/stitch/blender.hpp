// Multi-band blending (Burt and Adelson): fine detail changes sides at the seam, and each coarser band over twice the
// width. Blending is linear, so one Laplacian pyramid does, that of the two pictures' difference. It is taken along the
// seam alone and carried outwards from there, so neither a photograph's edge nor anything that moved can bleed through.
#pragma once

#include <glm/vec3.hpp>
#include <vector>

#include "tools/stitch/seam.hpp"

namespace midview::stitching {

/// A pixel of the Gaussian pyramid: means over the part of the picture beneath it.
struct alignas(8) Gathered {
    glm::vec3 difference;  ///< The layer less the panorama, counting 0 away from the seam.
    float on_seam;
    float from_layer;
    float from_panorama;
};

/// The sum of the bands from the coarsest down to some level.
struct alignas(8) Collapsed {
    glm::vec3 difference;
    glm::vec3 blended;  ///< With each band weighted by the layer's share at its scale.
};

class Blender {
public:
    explicit Blender(Device device) : device_(std::move(device)) {}

    /// How far from the seam a blend of that many levels changes pixels.
    static int reach(int levels) { return 3 << levels; }

    /// Queues merging the layer into the panorama, a view of the same size. Both are transparent where they hold
    /// nothing. The coarsest band's pixels are 2^levels wide, and `levels` is at least 1.
    void blend(ImageView<const Rgba> layer, const Seam& seam, int levels, ImageView<Rgba> panorama);

private:
    struct Level {
        Image<Gathered> gathered;
        Image<Collapsed> collapsed;
    };

    Device device_;
    std::vector<Level> levels_;  ///< From half size down. The full size is never stored.
};

}  // namespace midview::stitching
