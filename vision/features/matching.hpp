// Pairs the features of two pictures: nearest neighbours that are clearly the nearest, both ways round.
#pragma once

#include "vision/features/features.hpp"

namespace midview {

/// One point of the scene in two pictures.
struct Match {
    Point first;
    Point second;

    bool operator==(const Match&) const = default;
};

struct MatchSettings {
    /// The nearest descriptor's distance must be below this share of the next one's.
    float ratio = 0.8f;
    /// How far apart, along each axis, the two corners may lie.
    Point reach{1e9f, 1e9f};
};

class FeatureMatcher {
public:
    /// In the order of the first picture's corners. The list lasts until the next call.
    ListView<Match> match(const Device& device, const Features& first, const Features& second,
                          const MatchSettings& settings);

private:
    ListBuilder<Match> matches_;
};

}  // namespace midview
