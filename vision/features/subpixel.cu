#include "vision/features/subpixel.hpp"

#include <cmath>

#include "core/for_each_team.hpp"

namespace midview {
namespace {

constexpr int kRadius = 4;
constexpr int kSide = 2 * kRadius + 1;
constexpr int kArea = kSide * kSide;
constexpr int kMostSteps = 6;
constexpr float kSettled = 0.01f;
constexpr float kFarthest = 2;
/// Interpolated levels are kept in sixteenths, so that a patch's sums are integers.
constexpr int kLevelScale = 16;

/// A team a match: lanes share out the patch, and every lane takes the same step from the sums.
struct SlidePatch {
    Features first;
    ImageView<const Grey> second;
    ListView<Match> matches;

    /// Of a patch's levels with their mean taken out: their spread, and their products with the first's gradients.
    struct Moments {
        float spread;
        Point along;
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

        const Moments wanted = moments(team, first.grey, anchor, anchor, mean_slope);
        Point at = start;
        for (int count = 0; count < kMostSteps; ++count) {
            const Moments seen = moments(team, second, at, anchor, mean_slope);
            const float gain = wanted.spread / seen.spread;
            const Point error{wanted.along.x - gain * seen.along.x, wanted.along.y - gain * seen.along.y};
            const Point step{(yy * error.x - xy * error.y) / determinant, (xx * error.y - xy * error.x) / determinant};
            at = {at.x + step.x, at.y + step.y};
            if (fabsf(at.x - start.x) > kFarthest || fabsf(at.y - start.y) > kFarthest) return;
            if (fabsf(step.x) + fabsf(step.y) < kSettled) break;
        }
        team.sync();
        if (team.leads()) matches[index] = {anchor, at};
    }
};

}  // namespace

void refine_matches(const Device& device, const Features& first, ImageView<const Grey> second,
                    ListView<Match> matches) {
    for_each_team(device, matches.capacity, SlidePatch{first, second, matches});
}

}  // namespace midview
