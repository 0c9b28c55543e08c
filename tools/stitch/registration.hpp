// Registration: finds which photos overlap, and where the camera pointed for each. Every call waits for the device.
#pragma once

#include "tools/stitch/bundle.hpp"
#include "tools/stitch/photo.hpp"
#include "vision/features/matching.hpp"

namespace midview::stitching {

/// Matches pairs of photos, and keeps the device memory that this needs.
class OverlapFinder {
public:
    explicit OverlapFinder(Device device) : device_(std::move(device)) {}

    /// Matches descriptors and returns the RANSAC homography between the two photos' rays, if it has enough inliers.
    std::optional<Homography> estimate_homography(const Level& first, const Level& second);

    /// Guided matching: searches for each corner of `first` within two pixels of where the homography `rays` puts it in
    /// `second`. Returns nothing if few are found, which rejects homographies that came from chance matches.
    std::optional<Overlap> find_correspondences(const Level& first, const Level& second, const Homography& rays);

private:
    Device device_;
    FeatureMatcher matcher_;
    Image<Consensus<Homography>> hypotheses_;
    Image<Consensus<Homography>> best_;
    Image<Grey> aligned_;
    ListBuilder<Match> candidates_;
    ListBuilder<Match> found_;
};

struct Registration {
    /// The largest connected group. Its central photo comes first, and each later photo overlaps an earlier one.
    std::vector<int> photos;
    Bundle bundle;
};

/// Registers the photos, and throws an Error if no two overlap. A measured distortion is written to their intrinsics.
Registration register_photos(const Device& device, std::span<Photo> photos, OverlapFinder& finder,
                             bool find_distortion);

}  // namespace midview::stitching
