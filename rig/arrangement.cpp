#include "rig/arrangement.hpp"

#include <algorithm>

#include "rig/alignment/eye_matcher.hpp"
#include "rig/remap.hpp"

namespace midview {
namespace {

/// These shares are of the corners that have a match in the other half.
constexpr float kLeastShareInStereo = 0.08f;
constexpr float kLeastShareInFlipped = 0.2f;
constexpr float kMostShareInFlat = 0.05f;
constexpr int kFewestCornersInFlat = 80;

struct HalfMatch {
    int corners = 0;
    float share = 0;
    bool convincing = false;
    bool has_depth = false;
};

/// Returns whether the middle half of the matches' disparities spreads wider than their errors do.
bool has_depth(const EyeMatches& matches) {
    std::vector<float> disparities;
    disparities.reserve(matches.all.size());
    for (const EyeMatch& match : matches.all) disparities.push_back(match.points.first.x - match.points.second.x);
    std::ranges::sort(disparities);
    const std::size_t count = disparities.size();
    return count > 0 && disparities[3 * count / 4] - disparities[count / 4] > 2 * matches.tolerance;
}

/// Matches the half at the picture's top left against the one at its bottom right.
HalfMatch compare_halves(const SharedImage<Rgba>& picture, Size half, Flip flip = {}) {
    const Rect first{0, 0, half.width, half.height};
    const Rect second{picture.width - half.width, picture.height - half.height, half.width, half.height};
    ImagePool<Rgba> pool;
    Frame halves(picture.crop(first), flip_eye(Device::cpu(), picture.crop(second), flip, pool));
    const EyeMatches matches = EyeMatcher().match(Device::cpu(), halves, thumbnail_factor(half)).wait();
    const float share = float(matches.consensus.inliers) / float(std::max(1, matches.corners));
    return {matches.corners, share, matches.convincing() && share >= kLeastShareInStereo, has_depth(matches)};
}

/// A rig with a mirror or an inverted camera stores one eye flipped. A symmetric 2D picture matches itself too, but
/// without depth.
bool has_flipped_half(const SharedImage<Rgba>& picture) {
    return std::any_of(std::begin(kRightEyeFlips) + 1, std::end(kRightEyeFlips), [&](Flip flip) {
        const HalfMatch match = compare_halves(picture, {picture.width / 2, picture.height}, flip);
        return match.convincing && match.share >= kLeastShareInFlipped && match.has_depth;
    });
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
    if (has_flipped_half(wide)) return Arrangement::side_by_side;
    const float share = std::max(beside.share, above.share);
    const int corners_needed = share == 0 ? kFewestCornersInFlat / 2 : kFewestCornersInFlat;
    return std::max(beside.corners, above.corners) >= corners_needed && share <= kMostShareInFlat
               ? Arrangement::flat
               : Arrangement::undecided;
}

}  // namespace midview
