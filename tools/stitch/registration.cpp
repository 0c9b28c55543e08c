#include "tools/stitch/registration.hpp"

#include <algorithm>
#include <numeric>

#include "core/error.hpp"
#include "core/trace/trace.hpp"

namespace midview::stitching {
namespace {

/// The levels to compare, the likeliest first: equal scales, then ever more zoom either way. (2, 2) is for photographs
/// whose finest detail is only blur or noise.
constexpr std::pair<int, int> kLevelPairs[] = {{0, 0}, {0, 1}, {1, 0}, {0, 2}, {2, 0},
                                               {2, 2}, {0, 3}, {3, 0}, {0, 4}, {4, 0}};

/// Every pair is tried at equal scales, but at others only while nothing connects the two.
std::vector<Link> find_links(const Device& device, std::span<Shot> shots, OverlapFinder& finder) {
    std::vector<Link> links;
    std::vector<int> groups(shots.size());
    std::iota(groups.begin(), groups.end(), 0);
    for (const auto& [first_level, second_level] : kLevelPairs) {
        const std::vector<int> groups_before = groups;
        for (int second = 1; second < std::ssize(shots); ++second) {
            for (int first = 0; first < second; ++first) {
                if (groups_before[first] == groups_before[second]) continue;
                const Level a = shots[first].level(device, first_level), b = shots[second].level(device, second_level);
                const std::optional<Homography> rays = finder.guess(a, b);
                std::optional<Overlap> overlap = rays ? finder.measure(a, b, *rays) : std::nullopt;
                if (!overlap) continue;
                links.push_back({first, second, first_level, second_level, std::move(*overlap)});
                const int joining = groups[second], joined = groups[first];
                std::ranges::replace(groups, joining, joined);
            }
        }
    }
    return links;
}

template <class Property>
auto of_each(std::span<const Shot> shots, Property property) {
    std::vector<decltype(property(shots.front()))> values(shots.size());
    std::ranges::transform(shots, values.begin(), property);
    return values;
}

}  // namespace

Registration register_shots(const Device& device, std::span<Shot> shots, OverlapFinder& finder, bool find_distortion) {
    constexpr int kMostRounds = 4;
    constexpr float kSettledK1 = 0.004f;
    const TraceScope scope(device, "register");
    const auto areas = of_each(shots, [](const Shot& shot) { return shot.pixels().size().area(); });
    std::vector<Link> links = find_links(device, shots, finder);
    if (links.empty()) {
        throw Error(
            "no two of the photographs overlap; neighbours should share a quarter of their view, with detail in it");
    }
    for (int round = 1;; ++round) {
        const Tree tree = central_tree(links, areas);
        const auto optics = of_each(shots, [](const Shot& shot) { return shot.optics; });
        Bundle bundle = adjust_bundle(optics, links, tree, find_distortion);
        for (std::size_t index = 0; index < shots.size(); ++index) shots[index].optics = bundle.cameras[index].optics;
        const float change = shots.front().optics.lens().distortion.k1 - optics.front().lens().distortion.k1;
        if (std::abs(change) < kSettledK1 || round == kMostRounds) return {tree.photographs, std::move(bundle)};

        // The distortion had moved the outer corners out of reach, and those tell the most about it.
        for (Link& link : links) {
            const Level first = shots[link.first].level(device, link.first_level);
            const Level second = shots[link.second].level(device, link.second_level);
            link.overlap = finder.measure(first, second, bundle.rays_between(link)).value_or(link.overlap);
        }
    }
}

}  // namespace midview::stitching
