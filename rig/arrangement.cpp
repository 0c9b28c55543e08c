#include "rig/arrangement.hpp"

#include <algorithm>

#include "rig/alignment/eye_matcher.hpp"

namespace midview {
namespace {

/// These shares are of the corners that have a match in the other half.
constexpr float kLeastShareInStereo = 0.08f;
constexpr float kMostShareInFlat = 0.05f;
constexpr int kFewestCornersInFlat = 80;

struct HalfMatch {
    int corners = 0;
    float share = 0;
    bool convincing = false;
};

/// Matches the half at the picture's top left against the one at its bottom right.
HalfMatch compare_halves(const SharedImage<Rgba>& picture, Size half) {
    const Rect first{0, 0, half.width, half.height};
    const Rect second{picture.width - half.width, picture.height - half.height, half.width, half.height};
    Frame halves(picture.crop(first), picture.crop(second));
    const EyeMatches matches = EyeMatcher().match(Device::cpu(), halves, thumbnail_factor(half)).wait();
    const float share = float(matches.consensus.inliers) / float(std::max(1, matches.corners));
    return {matches.corners, share, matches.convincing() && share >= kLeastShareInStereo};
}

}  // namespace

Arrangement guess_arrangement(ImageView<const Rgb> picture) {
    if (picture.width < 2 || picture.height < 2) return Arrangement::undecided;
    Image<Rgba> pixels(picture.size());
    add_alpha(Device::cpu(), picture, pixels);
    const SharedImage<Rgba> wide(std::move(pixels));
    const HalfMatch beside = compare_halves(wide, {picture.width / 2, picture.height});
    const HalfMatch above = compare_halves(wide, {picture.width, picture.height / 2});
    if (beside.convincing && (!above.convincing || beside.share >= above.share)) return Arrangement::side_by_side;
    if (above.convincing) return Arrangement::top_bottom;
    const float share = std::max(beside.share, above.share);
    const int corners_needed = share == 0 ? kFewestCornersInFlat / 2 : kFewestCornersInFlat;
    return std::max(beside.corners, above.corners) >= corners_needed && share <= kMostShareInFlat
               ? Arrangement::flat
               : Arrangement::undecided;
}

}  // namespace midview
