#include "rig/survey.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <span>

namespace midview {
namespace {

using Histogram = std::span<const int>;

constexpr int kFewestPoints = 24;
/// The smallest surface that is believed, in surveyed points, and the bins that they may spread over.
constexpr int kSmallestSurface = 4;
constexpr int kSurfaceDepth = 5;
/// The background is what has one point in this many behind it.
constexpr int kBackgroundRank = 200;

/// The first bin of the first surface.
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

/// A small thing may stand far in front of everything else, but a small surface far behind it is a chance match.
int farthest_bin(Histogram at_most, int points, int nearest) {
    int background = 0;
    for (int behind = at_most[0]; behind <= points / kBackgroundRank;) behind += at_most[++background];
    const int from = std::max(0, background - std::abs(nearest - background) / 3 - 2);
    return std::min(background, int(first_surface(at_most.begin() + from, at_most.end()) - at_most.begin()));
}

/// From the farthest surface's to the nearest's; empty if there are too few points.
std::optional<DisparityRange> occupied_bins(const Survey::Histograms& counts) {
    const int points = std::accumulate(std::begin(counts.at_most), std::end(counts.at_most), 0);
    const int nearest = nearest_bin(counts.at_least);
    if (points < kFewestPoints || nearest < kSurfaceDepth) return std::nullopt;
    const int farthest = farthest_bin(counts.at_most, points, nearest);
    return DisparityRange{std::min(farthest, nearest), std::max(farthest, nearest)};
}

/// A plain floor or wall runs on a little past the last detail, but a plain surface far from any is a chance match.
Survey::Histograms near_to(DisparityRange bins, Survey::Histograms counts) {
    const int leeway = bins.count() / 8 + 1;
    for (int bin = 0; bin < std::ssize(counts.at_least); ++bin) {
        if (bin > bins.max + leeway) counts.at_least[bin] = 0;
        if (bin < bins.min - leeway) counts.at_most[bin] = 0;
    }
    return counts;
}

/// From -1 to 1, and near 0 while the votes are fewer than `quorum`.
float swap_lead(Survey::Votes votes, int quorum) {
    return float(votes.swapped - votes.in_order) / float(votes.swapped + votes.in_order + quorum);
}

}  // namespace

SurveyResult Survey::collect() const {
    const Tally& tally = tally_.receive().front();
    const std::optional<DisparityRange> sure = occupied_bins(tally.detailed);
    if (!sure) return {};
    const DisparityRange bins = occupied_bins(near_to(*sure, tally.all)).value_or(*sure);
    return {DisparityRange{(bins.min - kReach) * factor_, (bins.max - kReach) * factor_},
            (swap_lead(tally.ground, 200) + swap_lead(tally.occlusion, 30)) / 2};
}

}  // namespace midview
