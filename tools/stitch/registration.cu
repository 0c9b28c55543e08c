#include "tools/stitch/registration.hpp"

#include <algorithm>
#include <numeric>

#include "core/error.hpp"
#include "core/trace/trace.hpp"
#include "vision/features/homography.hpp"
#include "vision/features/ransac.hpp"
#include "vision/imgproc/interpolate.hpp"

namespace midview::stitching {
namespace {

/// This many hypotheses find a model that a quarter of the matches share, 999 times in 1000.
constexpr int kHypotheses = 2048;
constexpr float kTolerancePixels = 3;
constexpr int kMinInliers = 8;
constexpr std::size_t kMinFound = 12;
/// The share of the overlap's corners that must be found. The rest may be on water, in shadow, or displaced by
/// parallax.
constexpr float kMinShareFound = 0.15f;
constexpr int kPatchRadius = 5;

/// Converts matches from pixels to rays, in place.
struct PixelsToRays {
    Intrinsics first;
    Intrinsics second;
    ListView<Match> matches;

    MIDVIEW_HD void operator()(int index) const {
        if (index >= matches.size()) return;
        const Direction a = first.unproject(matches[index].first), b = second.unproject(matches[index].second);
        matches[index] = {{a.x, a.y}, {b.x, b.y}};
    }
};

/// Warps the second picture into the first one's frame. That removes roll, zoom and perspective, so patches then differ
/// only by a translation.
struct WarpToFirst {
    Transfer transfer;
    ImageView<const Grey> second;
    ImageView<Grey> aligned;

    MIDVIEW_HD void operator()(int x, int y) const {
        Point at;
        const bool visible = transfer.map({float(x), float(y)}, at);
        aligned(x, y) = visible ? Grey(lrintf(level_between(second, at))) : 0;
    }
};

/// Lists the first picture's corners that the second one shows, each as a match with a shift of zero.
struct SelectVisibleCorners {
    Transfer transfer;
    ListView<const Point> corners;
    Slots<Match> candidates;

    MIDVIEW_HD void operator()(int index) const {
        Point at;
        if (index >= corners.size() || !transfer.map(corners[index], at, 2 * kPatchRadius))
            return candidates.drop(index);
        candidates.keep(index, {corners[index], corners[index]});
    }
};

/// Keeps the matches whose patches have a high normalised cross-correlation. One team takes each match, and its lanes
/// divide the patches' pixels among them.
struct VerifyByCorrelation {
    static constexpr int kSide = 2 * kPatchRadius + 1;
    static constexpr float kMinCorrelation = 0.8f;

    ImageView<const Grey> first;
    ImageView<const Grey> aligned;
    ListView<const Match> candidates;
    Slots<Match> found;

    MIDVIEW_HD bool correlates(Team team, Match match) const {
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
        return centred(sums[3], sums[0], sums[1]) > kMinCorrelation * sqrtf(variances);
    }

    MIDVIEW_HD void operator()(Team team, int index) const {
        const bool keep = index < candidates.size() && correlates(team, candidates[index]);
        if (!team.leads()) return;
        if (!keep) return found.drop(index);
        found.keep(index, candidates[index]);
    }
};

/// Sorts the matches into the cells of a grid over their bounding box in the first picture, and drops empty cells.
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

float interquartile_mean(std::vector<float>& values) {
    std::sort(values.begin(), values.end());
    const auto skipped = std::ptrdiff_t(values.size() + 1) / 4;
    return std::accumulate(values.begin() + skipped, values.end() - skipped, 0.0f) / float(values.size() - 2 * skipped);
}

/// Merges nearby matches into one. The interquartile mean of their shifts ignores a few outliers.
Match merged(const std::vector<Match>& cell) {
    Match result;
    std::vector<float> shifts(cell.size());
    for (const auto axis : {&Point::x, &Point::y}) {
        for (std::size_t i = 0; i < cell.size(); ++i) {
            result.first.*axis += cell[i].first.*axis / float(cell.size());
            shifts[i] = cell[i].second.*axis - cell[i].first.*axis;
        }
        result.second.*axis = result.first.*axis + interquartile_mean(shifts);
    }
    return result;
}

/// The pairs of levels to compare, likeliest first: equal scales, then increasing zoom in either direction. (2, 2)
/// serves photos whose finest detail is only blur or noise.
constexpr std::pair<int, int> kLevelPairs[] = {{0, 0}, {0, 1}, {1, 0}, {0, 2}, {2, 0},
                                               {2, 2}, {0, 3}, {3, 0}, {0, 4}, {4, 0}};

/// Returns the overlaps. Every pair of photos is tried at equal scales, but at other scales only while no chain of
/// links connects the two.
std::vector<Link> find_links(const Device& device, std::span<Photo> photos, OverlapFinder& finder) {
    std::vector<Link> links;
    std::vector<int> groups(photos.size());
    std::iota(groups.begin(), groups.end(), 0);
    for (const auto& [first_level, second_level] : kLevelPairs) {
        const std::vector<int> groups_before = groups;
        for (int second = 1; second < std::ssize(photos); ++second) {
            for (int first = 0; first < second; ++first) {
                if (groups_before[first] == groups_before[second]) continue;
                const Level a = photos[first].level(device, first_level),
                            b = photos[second].level(device, second_level);
                const std::optional<Homography> rays = finder.estimate_homography(a, b);
                std::optional<Overlap> overlap = rays ? finder.find_correspondences(a, b, *rays) : std::nullopt;
                if (!overlap) continue;
                links.push_back({first, second, first_level, second_level, std::move(*overlap)});
                const int joining = groups[second], joined = groups[first];
                std::replace(groups.begin(), groups.end(), joining, joined);
            }
        }
    }
    return links;
}

template <class Property>
auto of_each(std::span<const Photo> photos, Property property) {
    std::vector<decltype(property(photos.front()))> values(photos.size());
    std::transform(photos.begin(), photos.end(), values.begin(), property);
    return values;
}

}  // namespace

std::optional<Homography> OverlapFinder::estimate_homography(const Level& first, const Level& second) {
    const SharedList<Match> matches = matcher_.match(device_, first.features, second.features, {});
    for_each_index(device_, matches.capacity, PixelsToRays{first.intrinsics, second.intrinsics, matches});
    const HomographyProblem problem{kTolerancePixels / second.intrinsics.lens().focal.x};
    ransac(device_, problem, matches, {.hypotheses = kHypotheses}, hypotheses_, best_.resize(device_, {1, 1}).data);
    const Consensus<Homography> best = to_host(device_, best_.view())(0, 0);
    if (best.inliers < kMinInliers) return {};
    return problem.refit(best.model, to_host(device_, matches));
}

std::optional<Overlap> OverlapFinder::find_correspondences(const Level& first, const Level& second,
                                                           const Homography& rays) {
    const Transfer transfer{first.intrinsics, rays, second.intrinsics};
    const FeaturesView& own = first.features;
    const int slots = own.corners.capacity;
    const ImageView<Grey> aligned = aligned_.resize(device_, own.grey.size());
    for_each_pixel(device_, aligned.size(), WarpToFirst{transfer, second.features.grey, aligned});
    for_each_index(device_, slots, SelectVisibleCorners{transfer, own.corners, candidates_.slots(device_, slots)});
    const SharedList<Match> candidates = candidates_.compact(device_);
    refine_matches(device_, own, aligned, candidates);
    for_each_team(device_, slots, VerifyByCorrelation{own.grey, aligned, candidates, found_.slots(device_, slots)});

    const std::vector<Match> found = to_host(device_, found_.compact(device_));
    if (found.size() < kMinFound || float(found.size()) < kMinShareFound * float(size_of(device_, candidates))) {
        return {};
    }
    Overlap overlap{{}, int(found.size())};
    for (const std::vector<Match>& cell : by_cell(found)) {
        constexpr std::size_t kMaxIndependent = 8;  // Neighbours' errors are correlated, so more add no accuracy.
        const Match match = merged(cell);
        Point in_second;
        if (!transfer.map(match.second, in_second)) continue;
        overlap.correspondences.push_back({enlarged(match.first, first.step), enlarged(in_second, second.step),
                                           second.step / std::sqrt(float(std::min(cell.size(), kMaxIndependent)))});
    }
    if (overlap.correspondences.size() < HomographyProblem::kSampleSize) return {};
    return overlap;
}

Registration register_photos(const Device& device, std::span<Photo> photos, OverlapFinder& finder,
                             bool find_distortion) {
    constexpr int kMaxRounds = 4;
    constexpr float kConvergedK1 = 0.004f;
    const TraceScope scope(device, "register");
    const auto areas = of_each(photos, [](const Photo& photo) { return photo.pixels().size().area(); });
    std::vector<Link> links = find_links(device, photos, finder);
    if (links.empty()) {
        throw Error(
            "no two of the photographs overlap; neighbours should share a quarter of their view, with detail in it");
    }
    for (int round = 1;; ++round) {
        const SpanningTree tree = central_tree(links, areas);
        const auto intrinsics = of_each(photos, [](const Photo& photo) { return photo.intrinsics; });
        Bundle bundle = adjust_bundle(intrinsics, links, tree, find_distortion);
        for (std::size_t index = 0; index < photos.size(); ++index)
            photos[index].intrinsics = bundle.cameras[index].intrinsics;
        const float change = photos.front().intrinsics.lens().distortion.k1 - intrinsics.front().lens().distortion.k1;
        if (std::abs(change) < kConvergedK1 || round == kMaxRounds) return {tree.photos, std::move(bundle)};

        // Match again with the new distortion. It had moved the outer corners out of the search range, and those
        // corners constrain it best.
        for (Link& link : links) {
            const Level first = photos[link.first].level(device, link.first_level);
            const Level second = photos[link.second].level(device, link.second_level);
            link.overlap = finder.find_correspondences(first, second, bundle.rays_between(link)).value_or(link.overlap);
        }
    }
}

}  // namespace midview::stitching
