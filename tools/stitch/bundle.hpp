// Bundle adjustment: refines the homographies of all photos together, so that errors do not accumulate along a chain or
// around a full circle.
#pragma once

#include "tools/stitch/intrinsics.hpp"
#include "tools/stitch/overlap_graph.hpp"

namespace midview::stitching {

/// The estimated camera of one photo.
struct CameraParams {
    Intrinsics intrinsics;
    /// Maps a scene direction to a ray of the photo. The scene's frame is that of the spanning tree's root: x points
    /// right, y down and z ahead.
    Homography direction_to_ray;
    float focal = 1;  ///< The true focal length, as a multiple of the lens's.
};

struct Bundle {
    std::vector<CameraParams> cameras;  ///< One camera for each photo. Only those in the spanning tree are valid.
    std::vector<Link> links;            ///< The links that are consistent with the others.
    /// Whether a camera that only rotated and zoomed explains the photos. If it does not, only the homographies between
    /// them are meaningful.
    bool pure_rotation = false;

    /// Returns the homography from the rays of the link's first photo to those of its second.
    Homography rays_between(const Link& link) const {
        return cameras[link.second].direction_to_ray * cameras[link.first].direction_to_ray.inverse();
    }
};

/// Fits the cameras of the photos in `tree`. With `find_distortion`, one shared k1 replaces every lens's own. That k1
/// is 0 unless it clearly reduces the residual.
Bundle adjust_bundle(std::span<const Intrinsics> intrinsics, std::span<const Link> links, const SpanningTree& tree,
                     bool find_distortion);

}  // namespace midview::stitching
