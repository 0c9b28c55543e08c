#include "vision/features/matching.hpp"

#include <algorithm>
#include <cmath>

#include "core/for_each_team.hpp"

namespace midview {
namespace {

/// A distance has 15 bits, and shares a word with the index so that one minimum finds both.
constexpr int kIndexBits = 17;
constexpr unsigned kNoNeighbour = ~0u;

/// A team a corner of the first picture: lanes share out the candidates. Only a corner that passes the ratio test pays
/// for the search back.
struct MatchBothWays {
    Features first;
    Features second;
    MatchSettings settings;
    Slots<Match> matches;

    /// The index in `among`, or -1 if no neighbour is clearly the nearest.
    MIDVIEW_HD int clear_neighbour(Team team, const Features& from, int index, const Features& among) const {
        const Point corner = from.corners[index];
        const Descriptor descriptor = from.descriptors[index];
        const int count = std::min(among.corners.size(), 1 << kIndexBits);
        unsigned best = kNoNeighbour;
        unsigned next = kNoNeighbour;
        for (int i = team.lane(); i < count; i += Team::kSize) {
            const Point other = among.corners[i];
            if (fabsf(other.y - corner.y) > settings.reach.y || fabsf(other.x - corner.x) > settings.reach.x) continue;
            const unsigned key = unsigned(distance(descriptor, among.descriptors[i])) << kIndexBits | i;
            next = std::min(next, std::max(best, key));
            best = std::min(best, key);
        }
        const unsigned nearest = team.min(best);
        const unsigned runner_up = team.min(best == nearest ? next : best);
        const bool clear = float(nearest >> kIndexBits) < settings.ratio * float(runner_up >> kIndexBits);
        return clear && nearest != kNoNeighbour ? int(nearest & ((1 << kIndexBits) - 1)) : -1;
    }

    MIDVIEW_HD void operator()(Team team, int index) const {
        const int partner = index < first.corners.size() ? clear_neighbour(team, first, index, second) : -1;
        const bool mutual = partner >= 0 && clear_neighbour(team, second, partner, first) == index;
        if (!team.leads()) return;
        if (!mutual) return matches.drop(index);
        matches.keep(index, {first.corners[index], second.corners[partner]});
    }
};

}  // namespace

ListView<Match> FeatureMatcher::match(const Device& device, const Features& first, const Features& second,
                                      const MatchSettings& settings) {
    const int slots = first.corners.capacity;
    for_each_team(device, slots, MatchBothWays{first, second, settings, matches_.slots(device, slots)});
    return matches_.compact(device);
}

}  // namespace midview
