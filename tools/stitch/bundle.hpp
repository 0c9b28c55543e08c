// Refines the homographies of all photographs together, so that errors do not add up along a chain or round a circle.
#pragma once

#include "tools/stitch/link.hpp"
#include "tools/stitch/optics.hpp"

namespace midview::stitching {

struct Camera {
    Optics optics;
    /// The scene's frame is that of the tree's root: x to the right, y down and z ahead.
    Homography ray_of_direction;
    float focal = 1;  ///< The true focal length, as a multiple of the lens's.
};

struct Bundle {
    std::vector<Camera> cameras;  ///< One for each photograph; only those of the tree mean anything.
    std::vector<Link> links;      ///< Those that agree with the rest.
    /// Whether one camera turning on the spot explains them. If not, only the homographies between them are known.
    bool turned = false;

    Homography rays_between(const Link& link) const {
        return cameras[link.second].ray_of_direction * cameras[link.first].ray_of_direction.inverse();
    }
};

/// With `find_distortion` all lenses get one k1 in place of their own, which is 0 unless the ties clearly call for it.
Bundle adjust_bundle(std::span<const Optics> optics, std::span<const Link> links, const Tree& tree,
                     bool find_distortion);

}  // namespace midview::stitching
