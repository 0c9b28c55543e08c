#include "rig/range/coarse_match.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <span>

#include "core/for_each_team.hpp"
#include "core/portable.hpp"

namespace midview {
namespace {

using Signature = CoarseMatcher::Signature;
using Bounds = CoarseMatcher::Bounds;

/// The thumbnail pixels from one matched point to the next.
constexpr int kSpacing = 2;
constexpr int kPatchSide = 5;
constexpr int kSteepest = 40;
/// The cost that noise alone can add.
constexpr int kCostNoise = 12;
/// A patch is plain unless it differs from those beside it by this much more than its noise explains.
constexpr int kLeastDetail = 2 * kCostNoise;
/// Bounds wider than this are ignored.
constexpr int kWidestBounds = 32;
/// A bound counts if this many of the 25 points around it share it.
constexpr int kSupport = 8;

/// Describes a 5x5 patch in 32 bytes. Gradients are clipped, so that one strong edge does not outweigh the texture
/// beside it, and three colours tell plain surfaces apart.
struct DescribePatch {
    ImageView<const Rgba> colour;
    ImageView<const Gradient> gradients;
    ImageView<Signature> signatures;  ///< One for every column of the matched rows.

    MIDVIEW_HD void operator()(int x, int row) const {
        const int y = row * kSpacing;
        Signature signature;
        int next = 0;
        const auto add_slope = [&](int slope) {
            signature.at[next++] = std::uint8_t(clamp_index(slope / 2 + kSteepest, 2 * kSteepest + 1));
        };
        MIDVIEW_UNROLL
        for (int dy = -2; dy <= 2; ++dy) {
            MIDVIEW_UNROLL
            for (int dx = -2; dx <= 2; ++dx) {
                const Gradient g = gradients.clamped(x + dx, y + dy);
                const int steps = dx * dx + dy * dy;
                if (steps != 5) add_slope(g.x);
                if (steps == 2 || (steps == 4 && dy == 0)) add_slope(g.y);
            }
        }
        for (int dx = -1; dx <= 1; ++dx) {
            const Rgba pixel = colour.clamped(x + dx, y);
            signature.at[next++] = pixel.r;
            signature.at[next++] = pixel.g;
            signature.at[next++] = pixel.b;
        }
        signatures(x, row) = signature;
    }
};

/// Finds a point's bounds. One team handles a point: its lanes share out the other eye's row, and keep their costs in
/// shared memory until the least is known. The bounds cover every disparity that is nearly as good, matched from left
/// to right and back again, so a point that the right eye does not see gets wide ones.
struct BoundDisparity {
    ImageView<const Signature> left;
    ImageView<const Signature> right;
    int reach;
    ImageView<Bounds> bounds;

    struct Shared {
        std::uint16_t costs[kMaxThumbnailSide];
    };

    struct Columns {
        int first;
        int last;
    };

    MIDVIEW_HD Columns within_reach(int x) const {
        return {std::max(0, x - reach), std::min(left.width - 1, x + reach)};
    }

    /// Returns the least cost in the high 16 bits, and its column in the low 16.
    MIDVIEW_HD static unsigned compare(Team team, const Signature wanted, const Signature* row, Columns columns,
                                       Shared& shared) {
        unsigned best = ~0u;
        for (int x = columns.first + team.lane(); x <= columns.last; x += Team::kSize) {
            const unsigned cost = distance(wanted, row[x]);
            shared.costs[x] = std::uint16_t(cost);
            best = std::min(best, cost << 16 | x);
        }
        team.sync();
        return team.min(best);
    }

    MIDVIEW_HD static Columns good_columns(Team team, Columns columns, int tolerated, const Shared& shared) {
        int first = kMaxThumbnailSide;
        int last = 0;
        for (int x = columns.first + team.lane(); x <= columns.last; x += Team::kSize) {
            const int bad = -int(shared.costs[x] > tolerated);
            first = std::min(first, x | (bad & kMaxThumbnailSide));
            last = std::max(last, x & ~bad);
        }
        team.sync();
        return {int(team.min(first)), int(team.max(last))};
    }

    /// Returns the highest cost that counts as nearly as good as the least. A true match that falls between two pixels
    /// costs about half as much as a shift by one pixel. Without that allowance, a repeat of the pattern that happens
    /// to fall on a pixel would win outright.
    MIDVIEW_HD static int nearly_as_good(int least, int of_shift) {
        const int between_pixels = of_shift / 2;
        const int relative = least * 5 / 4;
        return std::max(relative, between_pixels) + std::min(relative, between_pixels) / 4 + kCostNoise;
    }

    /// Estimates by how much noise makes patches differ, from the least cost. The least of many such differences is
    /// about two thirds of a typical one. A high cost has another cause, such as a background that differs between the
    /// eyes.
    MIDVIEW_HD static int noise_in(int least) {
        constexpr int kMostNoise = 4 * sizeof(Signature);  // Four levels in each byte.
        return std::min(least * 3 / 2, int(kMostNoise));
    }

    MIDVIEW_HD void operator()(Team team, int point, Shared& shared) const {
        const int column = point % bounds.width;
        const int row = point / bounds.width;
        const int x = column * kSpacing;
        const int from_before = int(distance(left(x, row), left.clamped(x - 1, row)));
        const int from_after = int(distance(left(x, row), left.clamped(x + 1, row)));
        const unsigned best = compare(team, left(x, row), right.row(row), within_reach(x), shared);
        const int tolerated = nearly_as_good(int(best >> 16), std::min(from_before, from_after));
        const int partner = int(best & 0xffff);
        const Columns in_right = good_columns(team, within_reach(x), tolerated, shared);

        compare(team, right(partner, row), left.row(row), within_reach(partner), shared);
        const Columns in_left = good_columns(team, within_reach(partner), tolerated, shared);
        if (!team.leads()) return;
        const int low = std::min(x - in_right.last, in_left.first - partner);
        const int high = std::max(x - in_right.first, in_left.last - partner);
        // Detail that fails to pin the match down to the patch's own width may be no more than noise.
        const int noise = high - low > kPatchSide ? noise_in(int(best >> 16)) : 0;
        bounds(column, row) = {std::int16_t(low), std::int16_t(high),
                               std::max(from_before, from_after) < kLeastDetail + noise};
    }
};

struct CountBounds {
    ImageView<const Bounds> bounds;
    ImageView<const Rgba> colour;
    CoarseMatcher::Counts* totals;

    MIDVIEW_HD static bool sharp(Bounds b) { return b.high - b.low <= 2; }

    /// A bound counts only if the points around it have much the same one: chance matches do not form surfaces.
    MIDVIEW_HD void count_bounds(int column, int row, bool with_plain, CoarseMatcher::Histograms& counts) const {
        const Bounds own = bounds(column, row);
        if (own.high - own.low > kWidestBounds || (own.plain && !with_plain)) return;
        int like_low = 0;
        int like_high = 0;
        for (int y = std::max(row - 2, 0); y <= std::min(row + 2, bounds.height - 1); ++y) {
            for (int x = std::max(column - 2, 0); x <= std::min(column + 2, bounds.width - 1); ++x) {
                const Bounds other = bounds(x, y);
                if (other.plain && !with_plain) continue;
                like_low += std::abs(other.low - own.low) <= 2;
                like_high += std::abs(other.high - own.high) <= 2;
            }
        }
        if (like_low >= kSupport) atomic_add(counts.at_least[own.low + CoarseMatcher::kReach], 1);
        if (like_high >= kSupport) atomic_add(counts.at_most[own.high + CoarseMatcher::kReach], 1);
    }

    MIDVIEW_HD static void vote(CoarseMatcher::Votes& votes, bool in_order) {
        atomic_add(in_order ? votes.in_order : votes.swapped, 1);
    }

    MIDVIEW_HD void vote_on_ground(int column, int row) const {
        const int below = row + bounds.height / 4;
        if (below >= bounds.height || !sharp(bounds(column, below))) return;
        const Bounds upper = bounds(column, row);
        const Bounds lower = bounds(column, below);
        const int rise = lower.low + lower.high - upper.low - upper.high;
        if (std::abs(rise) >= 2) vote(totals->ground, rise > 0);
    }

    /// Where disparity steps up, the left eye sees a strip that the right does not. The strip continues the surface to
    /// its left if that is really the farther one.
    MIDVIEW_HD void vote_on_occlusion(int column, int row) const {
        const int end = std::min(bounds.width, column + bounds.width / 8);
        int beyond = column + 1;
        while (beyond < end && !sharp(bounds(beyond, row))) ++beyond;
        if (beyond >= end) return;
        const int step = bounds(beyond, row).low - bounds(column, row).high;
        const int gap = (beyond - column) * kSpacing;
        if (step < 3 || gap < step || gap > step + 12) return;
        const auto at = [&](int x) { return colour.clamped(x, row * kSpacing); };
        const Rgba strip = at(column * kSpacing + gap / 2);
        const int from_left = colour_distance(strip, at(column * kSpacing - 1));
        const int from_right = colour_distance(strip, at(beyond * kSpacing + 1));
        if (std::max(from_left, from_right) > 2 * std::min(from_left, from_right) + 8) {
            vote(totals->occlusion, from_left < from_right);
        }
    }

    MIDVIEW_HD void operator()(int column, int row) const {
        count_bounds(column, row, /*with_plain=*/false, totals->detailed);
        count_bounds(column, row, /*with_plain=*/true, totals->all);
        if (!sharp(bounds(column, row))) return;
        vote_on_ground(column, row);
        vote_on_occlusion(column, row);
    }
};

using Histogram = std::span<const int>;

constexpr int kFewestPoints = 24;
/// A surface must have this many points within this many bins.
constexpr int kSmallestSurface = 4;
constexpr int kSurfaceDepth = 5;
/// The background is the bin that has one point in this many behind it.
constexpr int kBackgroundRank = 200;

/// Returns the first bin of the first surface.
template <class Iterator>
Iterator first_surface(Iterator bin, Iterator end) {
    while (end - bin > kSurfaceDepth &&
           (*bin == 0 || std::accumulate(bin, bin + kSurfaceDepth, 0) < kSmallestSurface)) {
        ++bin;
    }
    return bin;
}

int nearest_bin(Histogram at_least) {
    return int(at_least.rend() - first_surface(at_least.rbegin(), at_least.rend())) - 1;
}

/// Returns the farthest surface's bin. A small object may stand far in front of everything else, but a small surface
/// far behind everything is a chance match.
int farthest_bin(Histogram at_most, int points, int nearest) {
    int background = 0;
    for (int behind = at_most[0]; behind <= points / kBackgroundRank;) behind += at_most[++background];
    const int from = std::max(0, background - std::abs(nearest - background) / 3 - 2);
    return std::min(background, int(first_surface(at_most.begin() + from, at_most.end()) - at_most.begin()));
}

/// Returns the bins from the farthest surface to the nearest, or nothing if there are too few points.
std::optional<DisparityRange> occupied_bins(const CoarseMatcher::Histograms& counts) {
    const int points = std::accumulate(std::begin(counts.at_most), std::end(counts.at_most), 0);
    const int nearest = nearest_bin(counts.at_least);
    if (points < kFewestPoints || nearest < kSurfaceDepth) return std::nullopt;
    const int farthest = farthest_bin(counts.at_most, points, nearest);
    return DisparityRange{std::min(farthest, nearest), std::max(farthest, nearest)};
}

/// Clears the bins far from `bins`. A plain floor or wall continues a little past the last texture, but a plain surface
/// far from any is a chance match.
CoarseMatcher::Histograms near_to(DisparityRange bins, CoarseMatcher::Histograms counts) {
    const int leeway = bins.count() / 8 + 1;
    for (int bin = 0; bin < std::ssize(counts.at_least); ++bin) {
        if (bin > bins.max + leeway) counts.at_least[bin] = 0;
        if (bin < bins.min - leeway) counts.at_most[bin] = 0;
    }
    return counts;
}

/// Returns the margin of the votes for swapped eyes, from -1 to 1. It stays near 0 while there are fewer votes than
/// `quorum`.
float swap_margin(CoarseMatcher::Votes votes, int quorum) {
    return float(votes.swapped - votes.in_order) / float(votes.swapped + votes.in_order + quorum);
}

CoarseMatch interpret(const CoarseMatcher::Counts& totals, int factor) {
    constexpr int kReach = CoarseMatcher::kReach;
    const std::optional<DisparityRange> sure = occupied_bins(totals.detailed);
    if (!sure) return {};
    const DisparityRange bins = occupied_bins(near_to(*sure, totals.all)).value_or(*sure);
    return {DisparityRange{(bins.min - kReach) * factor, (bins.max - kReach) * factor},
            (swap_margin(totals.ground, 200) + swap_margin(totals.occlusion, 30)) / 2};
}

}  // namespace

Deferred<CoarseMatch> CoarseMatcher::match(const Device& device, Frame& frame) {
    const StereoLevel small = thumbnails_of(device, frame, thumbnail_factor(frame.pair().size()), pyramid_);
    const Size size = small.grey.size();
    const Size points{ceil_div(size.width, kSpacing), ceil_div(size.height, kSpacing)};
    const Size rows{size.width, points.height};
    for (int eye = 0; eye < 2; ++eye) {
        sobel(device, eye == 0 ? small.grey.left : small.grey.right, gradients_.resize(device, size));
        for_each_pixel(device, rows,
                       DescribePatch{eye == 0 ? small.colour.left : small.colour.right, gradients_,
                                     signatures_[eye].resize(device, rows)});
    }
    const int reach = std::min({size.width * 3 / 8, kReach, kMaxDisparity / small.factor});
    for_each_team(device, int(points.area()),
                  BoundDisparity{signatures_[0], signatures_[1], reach, bounds_.resize(device, points)});
    for_each_pixel(device, points, CountBounds{bounds_, small.colour.left, counts_.prepare_cleared(device)});
    return counts_.send(device).then(
        [factor = small.factor](const std::vector<Counts>& totals) { return interpret(totals.front(), factor); });
}

}  // namespace midview
