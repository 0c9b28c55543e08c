#include "rig/arrangement.hpp"

#include <algorithm>

#include "core/device.hpp"
#include "rig/eye_matcher.hpp"

namespace midview {
namespace {

/// Shares of the corners that have a partner in the other half.
constexpr float kLeastShareInStereo = 0.08f;
constexpr float kMostShareInFlat = 0.05f;
constexpr int kFewestCornersInFlat = 80;

struct Likeness {
    int corners = 0;
    float share = 0;
    bool convincing = false;
};

Image<Rgba> with_alpha(ImageView<const Rgb> picture) {
    Image<Rgba> wide(picture.size());
    parallel_for(picture.height, [&](int begin, int end) {
        for (int y = begin; y < end; ++y) {
            std::transform(picture.row(y), picture.row(y) + picture.width, &wide(0, y), opaque);
        }
    });
    return wide;
}

/// The second half lies at the picture's bottom right.
Likeness compare_halves(ImageView<const Rgba> picture, Size half) {
    const Rect first{0, 0, half.width, half.height};
    const Rect second{picture.width - half.width, picture.height - half.height, half.width, half.height};
    EyeMatcher matcher;
    matcher.start(Device::cpu(), {picture.crop(first), picture.crop(second)}, thumbnail_factor(half));
    const EyeMatches matches = matcher.collect();
    const float share = float(matches.consensus.inliers) / float(std::max(1, matches.corners));
    return {matches.corners, share, matches.convincing() && share >= kLeastShareInStereo};
}

}  // namespace

Arrangement guess_arrangement(ImageView<const Rgb> picture) {
    if (picture.width < 2 || picture.height < 2) return Arrangement::undecided;
    const Image<Rgba> wide = with_alpha(picture);
    const Likeness beside = compare_halves(wide, {picture.width / 2, picture.height});
    const Likeness above = compare_halves(wide, {picture.width, picture.height / 2});
    if (beside.convincing && (!above.convincing || beside.share >= above.share)) return Arrangement::side_by_side;
    if (above.convincing) return Arrangement::top_bottom;
    const float share = std::max(beside.share, above.share);
    const int corners_needed = share == 0 ? kFewestCornersInFlat / 2 : kFewestCornersInFlat;
    return std::max(beside.corners, above.corners) >= corners_needed && share <= kMostShareInFlat
               ? Arrangement::flat
               : Arrangement::undecided;
}

}  // namespace midview
