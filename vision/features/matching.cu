#include "vision/features/matching.hpp"

#include <algorithm>
#include <cmath>

#include "core/for_each_team.hpp"

namespace midview {
namespace {

/// A distance has 15 bits and shares a word with the candidate's index, so one minimum finds both.
constexpr int kIndexBits = 17;
constexpr unsigned kNoNeighbour = ~0u;

/// Matches descriptors, with one team for each corner of the first picture. The lanes divide the candidates among them.
/// The reverse search runs only for corners that pass the ratio test.
struct MatchBothWays {
    FeaturesView first;
    FeaturesView second;
    MatchSettings settings;
    Slots<Match> matches;

    /// Returns the index of the nearest descriptor in `candidates`, or -1 if it fails the ratio test.
    MIDVIEW_HD int nearest_neighbour(Team team, const FeaturesView& from, int index,
                                     const FeaturesView& candidates) const {
        const Point corner = from.corners[index];
        const Descriptor descriptor = from.descriptors[index];
        const int count = std::min(candidates.corners.size(), 1 << kIndexBits);
        unsigned best = kNoNeighbour;
        unsigned next = kNoNeighbour;
        for (int i = team.lane(); i < count; i += Team::kSize) {
            const Point other = candidates.corners[i];
            if (fabsf(other.y - corner.y) > settings.reach.y || fabsf(other.x - corner.x) > settings.reach.x) continue;
            const unsigned key = unsigned(distance(descriptor, candidates.descriptors[i])) << kIndexBits | i;
            next = std::min(next, std::max(best, key));
            best = std::min(best, key);
        }
        const unsigned nearest = team.min(best);
        const unsigned runner_up = team.min(best == nearest ? next : best);
        const bool distinct = float(nearest >> kIndexBits) < settings.ratio * float(runner_up >> kIndexBits);
        return distinct && nearest != kNoNeighbour ? int(nearest & ((1 << kIndexBits) - 1)) : -1;
    }

    MIDVIEW_HD void operator()(Team team, int index) const {
        const int partner = index < first.corners.size() ? nearest_neighbour(team, first, index, second) : -1;
        const bool mutual = partner >= 0 && nearest_neighbour(team, second, partner, first) == index;
        if (!team.leads()) return;
        if (!mutual) return matches.drop(index);
        matches.keep(index, {first.corners[index], second.corners[partner]});
    }
};

constexpr int kRadius = 4;
constexpr int kSide = 2 * kRadius + 1;
constexpr int kArea = kSide * kSide;
constexpr int kMaxIterations = 6;
constexpr float kConvergedStep = 0.01f;
constexpr float kMaxShift = 2;
/// Interpolated grey levels are kept in sixteenths, so that a patch's sums are integers.
constexpr int kLevelScale = 16;

/// Refines matches, with one team for each match. The lanes divide the patch's pixels among them, and every lane
/// computes the same step from the team's sums.
struct LucasKanade {
    FeaturesView first;
    ImageView<const Grey> second;
    ListView<Match> matches;

    /// Statistics of a patch whose mean has been subtracted: the root of its sum of squares, and its dot products with
    /// the first picture's gradients.
    struct Moments {
        float deviation;
        Point projection;
    };

    MIDVIEW_HD Gradient gradient(Point centre, int i) const {
        return first.gradients.clamped(int(centre.x) + i % kSide - kRadius, int(centre.y) + i / kSide - kRadius);
    }

    MIDVIEW_HD Moments moments(Team team, ImageView<const Grey> grey, Point at, Point anchor, Point mean_slope) const {
        const Point whole{floorf(at.x), floorf(at.y)};
        const Point part{at.x - whole.x, at.y - whole.y};
        int sum = 0;
        int squares = 0;
        int along_x = 0;
        int along_y = 0;
        for (int i = team.lane(); i < kArea; i += Team::kSize) {
            const int x = int(whole.x) + i % kSide - kRadius;
            const int y = int(whole.y) + i / kSide - kRadius;
            const auto in_row = [&](int row) {
                return float(grey.clamped(x, row)) * (1 - part.x) + float(grey.clamped(x + 1, row)) * part.x;
            };
            const int level = int(kLevelScale * (in_row(y) * (1 - part.y) + in_row(y + 1) * part.y));
            const Gradient g = gradient(anchor, i);
            sum += level;
            squares += level * level;
            along_x += level * g.x;
            along_y += level * g.y;
        }
        const auto total = float(team.sum(sum));
        return {sqrtf(fabsf(float(team.sum(squares)) - total * total / kArea)) + 1,
                {float(team.sum(along_x)) - total * mean_slope.x, float(team.sum(along_y)) - total * mean_slope.y}};
    }

    MIDVIEW_HD void operator()(Team team, int index) const {
        if (index >= matches.size()) return;
        const Match match = matches[index];
        const Point anchor{rintf(match.first.x), rintf(match.first.y)};
        const Point start{match.second.x + anchor.x - match.first.x, match.second.y + anchor.y - match.first.y};

        int sums[5] = {};
        for (int i = team.lane(); i < kArea; i += Team::kSize) {
            const Gradient g = gradient(anchor, i);
            const int terms[5] = {g.x, g.y, g.x * g.x, g.x * g.y, g.y * g.y};
            for (int k = 0; k < 5; ++k) sums[k] += terms[k];
        }
        for (int& sum : sums) sum = team.sum(sum);
        const Point mean_slope{float(sums[0]) / kArea, float(sums[1]) / kArea};
        const float xx = float(sums[2]) - float(sums[0]) * mean_slope.x;
        const float xy = float(sums[3]) - float(sums[0]) * mean_slope.y;
        const float yy = float(sums[4]) - float(sums[1]) * mean_slope.y;
        const float determinant = (xx * yy - xy * xy) * kLevelScale / kSobelGain;
        if (determinant <= 0) return;

        const Moments reference = moments(team, first.grey, anchor, anchor, mean_slope);
        Point at = start;
        for (int count = 0; count < kMaxIterations; ++count) {
            const Moments moved = moments(team, second, at, anchor, mean_slope);
            const float gain = reference.deviation / moved.deviation;
            const Point error{reference.projection.x - gain * moved.projection.x,
                              reference.projection.y - gain * moved.projection.y};
            const Point step{(yy * error.x - xy * error.y) / determinant, (xx * error.y - xy * error.x) / determinant};
            at = {at.x + step.x, at.y + step.y};
            if (fabsf(at.x - start.x) > kMaxShift || fabsf(at.y - start.y) > kMaxShift) return;
            if (fabsf(step.x) + fabsf(step.y) < kConvergedStep) break;
        }
        team.sync();
        if (team.leads()) matches[index] = {anchor, at};
    }
};

}  // namespace

SharedList<Match> FeatureMatcher::match(const Device& device, const FeaturesView& first, const FeaturesView& second,
                                        const MatchSettings& settings) {
    const int slots = first.corners.capacity;
    for_each_team(device, slots, MatchBothWays{first, second, settings, matches_.slots(device, slots)});
    return matches_.compact(device);
}

void refine_matches(const Device& device, const FeaturesView& first, ImageView<const Grey> second,
                    ListView<Match> matches) {
    for_each_team(device, matches.capacity, LucasKanade{first, second, matches});
}

}  // namespace midview
