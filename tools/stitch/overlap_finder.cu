#include "tools/stitch/overlap_finder.hpp"

#include <numeric>

#include "vision/features/homography.hpp"
#include "vision/features/matching.hpp"
#include "vision/features/ransac.hpp"
#include "vision/imgproc/interpolate.hpp"

namespace midview::stitching {
namespace {

/// Enough to find a model that a quarter of the matches share, 999 times in 1000.
constexpr int kHypotheses = 2048;
constexpr float kTolerancePixels = 3;
constexpr int kFewestInliers = 8;
constexpr std::size_t kFewestFound = 12;
/// Of the corners in the overlap. The rest may be on water, in shadow, or displaced by parallax.
constexpr float kLeastShareFound = 0.15f;
constexpr int kPatchRadius = 5;

struct PixelsToRays {
    Optics first;
    Optics second;
    ListView<Match> matches;

    MIDVIEW_HD void operator()(int index) const {
        if (index >= matches.size()) return;
        const Direction a = first.ray_of(matches[index].first), b = second.ray_of(matches[index].second);
        matches[index] = {{a.x, a.y}, {b.x, b.y}};
    }
};

/// The second picture as the first would show it. With roll, zoom and perspective gone, a patch only has to slide.
struct Align {
    Transfer transfer;
    ImageView<const Grey> second;
    ImageView<Grey> aligned;

    MIDVIEW_HD void operator()(int x, int y) const {
        Point at;
        const bool seen = transfer.finds({float(x), float(y)}, at);
        aligned(x, y) = seen ? Grey(lrintf(level_between(second, at))) : 0;
    }
};

struct SeekCorners {
    Transfer transfer;
    ListView<const Point> corners;
    Slots<Match> sought;

    MIDVIEW_HD void operator()(int index) const {
        Point at;
        if (index >= corners.size() || !transfer.finds(corners[index], at, 2 * kPatchRadius)) return sought.drop(index);
        sought.keep(index, {corners[index], corners[index]});
    }
};

/// A team a match, which shares out the two patches to correlate them.
struct KeepAlike {
    static constexpr int kSide = 2 * kPatchRadius + 1;
    static constexpr float kLeastCorrelation = 0.8f;

    ImageView<const Grey> first;
    ImageView<const Grey> aligned;
    ListView<const Match> sought;
    Slots<Match> found;

    MIDVIEW_HD bool alike(Team team, Match match) const {
        int sums[5] = {};
        for (int i = team.lane(); i < kSide * kSide; i += Team::kSize) {
            const int dx = i % kSide - kPatchRadius, dy = i / kSide - kPatchRadius;
            const int a = int(level_between(first, {match.first.x + float(dx), match.first.y + float(dy)}));
            const int b = int(level_between(aligned, {match.second.x + float(dx), match.second.y + float(dy)}));
            const int terms[5] = {a, b, a * a, a * b, b * b};
            for (int k = 0; k < 5; ++k) sums[k] += terms[k];
        }
        for (int& sum : sums) sum = team.sum(sum);
        const auto centred = [&](int products, int a, int b) { return float(kSide * kSide * products - a * b); };
        const float variances = centred(sums[2], sums[0], sums[0]) * centred(sums[4], sums[1], sums[1]);
        return centred(sums[3], sums[0], sums[1]) > kLeastCorrelation * sqrtf(variances);
    }

    MIDVIEW_HD void operator()(Team team, int index) const {
        const bool keep = index < sought.size() && alike(team, sought[index]);
        if (!team.leads()) return;
        if (!keep) return found.drop(index);
        found.keep(index, sought[index]);
    }
};

/// Sorts the matches into a grid over the first picture's part that holds them.
std::vector<std::vector<Match>> by_cell(const std::vector<Match>& matches) {
    constexpr int kGridSide = 8;
    Point low = matches.front().first, high = low;
    for (const Match& match : matches) {
        low = {std::min(low.x, match.first.x), std::min(low.y, match.first.y)};
        high = {std::max(high.x, match.first.x), std::max(high.y, match.first.y)};
    }
    std::vector<std::vector<Match>> cells(kGridSide * kGridSide);
    for (const Match& match : matches) {
        const int column = int(kGridSide * (match.first.x - low.x) / (high.x - low.x + 1));
        const int row = int(kGridSide * (match.first.y - low.y) / (high.y - low.y + 1));
        cells[row * kGridSide + column].push_back(match);
    }
    std::erase_if(cells, [](const auto& cell) { return cell.empty(); });
    return cells;
}

float mean_of_middle_half(std::vector<float>& values) {
    std::sort(values.begin(), values.end());
    const auto skipped = std::ptrdiff_t(values.size() + 1) / 4;
    return std::accumulate(values.begin() + skipped, values.end() - skipped, 0.0f) / float(values.size() - 2 * skipped);
}

/// One match for many that lie close together, unswayed by a few wrong ones.
Match merged(const std::vector<Match>& cell) {
    Match result;
    std::vector<float> shifts(cell.size());
    for (const auto axis : {&Point::x, &Point::y}) {
        for (std::size_t i = 0; i < cell.size(); ++i) {
            result.first.*axis += cell[i].first.*axis / float(cell.size());
            shifts[i] = cell[i].second.*axis - cell[i].first.*axis;
        }
        result.second.*axis = result.first.*axis + mean_of_middle_half(shifts);
    }
    return result;
}

}  // namespace

std::optional<Homography> OverlapFinder::guess(const Level& first, const Level& second) {
    const SharedList<Match> matches = matcher_.match(device_, first.features, second.features, {});
    for_each_index(device_, matches.capacity, PixelsToRays{first.optics, second.optics, matches});
    const HomographyProblem problem{kTolerancePixels / second.optics.lens().focal.x};
    ransac(device_, problem, matches, {.hypotheses = kHypotheses}, hypotheses_, best_.resize(device_, {1, 1}).data);
    const Consensus<Homography> best = to_host(device_, best_.view())(0, 0);
    if (best.inliers < kFewestInliers) return {};
    return problem.refit(best.model, to_host(device_, matches));
}

std::optional<Overlap> OverlapFinder::measure(const Level& first, const Level& second, const Homography& rays) {
    const Transfer transfer{first.optics, rays, second.optics};
    const Features& own = first.features;
    const int slots = own.corners.capacity;
    const ImageView<Grey> aligned = aligned_.resize(device_, own.grey.size());
    for_each_pixel(device_, aligned.size(), Align{transfer, second.features.grey, aligned});
    for_each_index(device_, slots, SeekCorners{transfer, own.corners, sought_.slots(device_, slots)});
    const SharedList<Match> sought = sought_.compact(device_);
    refine_matches(device_, own, aligned, sought);
    for_each_team(device_, slots, KeepAlike{own.grey, aligned, sought, found_.slots(device_, slots)});

    const std::vector<Match> found = to_host(device_, found_.compact(device_));
    if (found.size() < kFewestFound || float(found.size()) < kLeastShareFound * float(size_of(device_, sought))) {
        return {};
    }
    Overlap overlap{{}, int(found.size())};
    for (const std::vector<Match>& cell : by_cell(found)) {
        constexpr std::size_t kMostIndependent = 8;  // Neighbours err alike, so more of them tell no more.
        const Match match = merged(cell);
        Point in_second;
        if (!transfer.finds(match.second, in_second)) continue;
        overlap.ties.push_back({enlarged(match.first, first.step), enlarged(in_second, second.step),
                                second.step / std::sqrt(float(std::min(cell.size(), kMostIndependent)))});
    }
    if (overlap.ties.size() < HomographyProblem::kSampleSize) return {};
    return overlap;
}

}  // namespace midview::stitching
