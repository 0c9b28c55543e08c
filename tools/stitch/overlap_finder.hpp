// Finds out whether two photographs overlap, and ties them together. Each call waits for the device.
#pragma once

#include "tools/stitch/link.hpp"
#include "tools/stitch/shot.hpp"
#include "vision/features/matching.hpp"

namespace midview::stitching {

class OverlapFinder {
public:
    explicit OverlapFinder(Device device) : device_(std::move(device)) {}

    /// The homography between their rays that most matching descriptors agree on, if enough do.
    std::optional<Homography> guess(const Level& first, const Level& second);

    /// Looks for each of the first's corners within two pixels of where `rays` puts it in the second. Nothing comes of
    /// a guess that only a chance likeness led to.
    std::optional<Overlap> measure(const Level& first, const Level& second, const Homography& rays);

private:
    Device device_;
    FeatureMatcher matcher_;
    Image<Consensus<Homography>> hypotheses_;
    Image<Consensus<Homography>> best_;
    Image<Grey> aligned_;
    ListBuilder<Match> sought_;
    ListBuilder<Match> found_;
};

}  // namespace midview::stitching
