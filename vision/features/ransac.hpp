// Seeded RANSAC for any model, with all hypotheses tried at once. Include it from `.cu` files only.
//
// A problem is a struct with these members:
//     using Model = ...;                    must be trivially copyable
//     static constexpr int kSampleSize;     the number of matches that determine a model
//     MIDVIEW_HD bool fit(const Match (&sample)[kSampleSize], Model& model) const;    returns false if degenerate
//     MIDVIEW_HD bool agrees(const Model& model, const Match& match) const;
#pragma once

#include <algorithm>

#include "core/for_each_team.hpp"
#include "vision/features/matching.hpp"

namespace midview {
namespace detail {

/// An integer hash, which serves as the random number generator.
MIDVIEW_HD std::uint32_t scramble(std::uint32_t value) {
    for (int round = 0; round < 3; ++round) value = (value ^ value >> 15) * 0x2c1b3c6du + 0x9e3779b9u;
    return value ^ value >> 16;
}

/// Scores hypotheses, with one team for each. Every lane fits the same sample, and the lanes then divide the matches
/// among them to count the inliers.
template <class Problem>
struct TryHypothesis {
    using Result = Consensus<typename Problem::Model>;

    Problem problem;
    ListView<const Match> matches;
    std::uint32_t seed;
    Result* results;

    /// Draws a sample without replacement. Each draw skips the indices of the earlier ones, which are kept sorted.
    MIDVIEW_HD void draw(int hypothesis, Match (&sample)[Problem::kSampleSize]) const {
        int drawn[Problem::kSampleSize];
        std::uint32_t state = scramble(seed) + hypothesis;
        for (int k = 0; k < Problem::kSampleSize; ++k) {
            state = scramble(state);
            int pick = int(state % unsigned(matches.size() - k));
            int place = 0;
            for (; place < k && drawn[place] <= pick; ++place) ++pick;
            for (int i = k; i > place; --i) drawn[i] = drawn[i - 1];
            drawn[place] = pick;
            sample[k] = matches[pick];
        }
    }

    MIDVIEW_HD void operator()(Team team, int hypothesis) const {
        Result result;
        const int count = matches.size();
        if (count >= Problem::kSampleSize) {
            Match sample[Problem::kSampleSize];
            draw(hypothesis, sample);
            if (problem.fit(sample, result.model)) {
                int inliers = 0;
                for (int i = team.lane(); i < count; i += Team::kSize)
                    inliers += problem.agrees(result.model, matches[i]);
                result.inliers = team.sum(inliers);
            }
        }
        if (team.leads()) results[hypothesis] = result;
    }
};

/// Selects the hypothesis with the most inliers, and runs as a single team. Among equals the first wins.
template <class Model>
struct PickBest {
    const Consensus<Model>* results;
    int count;
    Consensus<Model>* best;

    MIDVIEW_HD void operator()(Team team, int /*index*/) const {
        unsigned most = 0;
        for (int i = team.lane(); i < count; i += Team::kSize) most = std::max(most, unsigned(results[i].inliers));
        most = team.max(most);
        int first = team.lane();
        while (first < count && unsigned(results[first].inliers) != most) first += Team::kSize;
        first = int(team.min(first));
        if (team.leads()) *best = results[first];
    }
};

}  // namespace detail

/// Queues RANSAC, which writes the model with the most inliers to `best` in the device's memory. `hypotheses` is
/// scratch storage.
template <class Problem, class Result = Consensus<typename Problem::Model>>
void ransac(const Device& device, const Problem& problem, ListView<const Match> matches, const RansacSettings& settings,
            Image<Result>& hypotheses, Result* best) {
    const int count = std::max(1, settings.hypotheses);
    Result* results = hypotheses.resize(device, {count, 1}).data;
    for_each_team(device, count, detail::TryHypothesis<Problem>{problem, matches, settings.seed, results});
    for_each_team(device, 1, detail::PickBest<typename Problem::Model>{results, count, best});
}

}  // namespace midview
