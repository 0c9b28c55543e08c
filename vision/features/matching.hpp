// Feature matching: nearest descriptors with a ratio test and a mutual check, and sub-pixel refinement of the matches.
#pragma once

#include <cstdint>

#include "vision/features/features.hpp"

namespace midview {

/// The positions of one scene point in two pictures.
struct Match {
    Point first;
    Point second;

    bool operator==(const Match&) const = default;
};

struct MatchSettings {
    /// Lowe's ratio test: the nearest descriptor's distance must be below this share of the second nearest's.
    float ratio = 0.8f;
    /// The largest distance between two matched corners along each axis, in pixels.
    Point reach{1e9f, 1e9f};
};

class FeatureMatcher {
public:
    /// Queues a brute-force search and returns the matches in the order of the first picture's corners.
    SharedList<Match> match(const Device& device, const FeaturesView& first, const FeaturesView& second,
                            const MatchSettings& settings);

private:
    ListBuilder<Match> matches_;
};

/// Queues Lucas-Kanade refinement of `matches` in place, which makes them accurate to about a tenth of a pixel. The
/// pictures may differ in gain and black level, but in rotation by a few degrees at most. A match that would move more
/// than two pixels is left unchanged.
void refine_matches(const Device& device, const FeaturesView& first, ImageView<const Grey> second,
                    ListView<Match> matches);

/// The parameters of ransac(). They and Consensus are declared here because only `.cu` files can include ransac.hpp.
struct RansacSettings {
    int hypotheses = 256;
    std::uint32_t seed = 1;
};

/// The result of ransac(): a model and the number of matches that agree with it.
template <class Model>
struct Consensus {
    Model model{};
    int inliers = 0;  ///< The count is 0 if no model could be fitted.
};

}  // namespace midview
