#include <random>

#include "tests/support/devices.hpp"
#include "vision/features/homography.hpp"
#include "vision/features/ransac.hpp"

namespace midview {
namespace {

constexpr Homography kTruth{{{0.9f, 0.1f, 20}, {-0.1f, 1.1f, -5}, {2e-4f, 1e-4f, 1}}};

/// Keeps two slots in three, and makes half of the kept matches outliers.
struct MakeMatches {
    Slots<Match> slots;

    MIDVIEW_HD void operator()(int index) const {
        if (index % 3 == 2) return slots.drop(index);
        const auto random = [index](int salt) { return float(detail::scramble(4 * index + salt) % 50'000) / 100; };
        const Point first{random(0), random(1)};
        constexpr Homography truth = kTruth;
        slots.keep(index, {first, index % 3 == 0 ? truth(first) : Point{random(2), random(3)}});
    }
};

class Ransac : public OnEachDevice {
protected:
    SharedList<Match> make_matches(int slots) {
        for_each_index(device, slots, MakeMatches{builder_.slots(device, slots)});
        return builder_.compact(device);
    }

    Consensus<Homography> best_of(int slots, RansacSettings settings = {}) {
        Image<Consensus<Homography>> best(device, {1, 1});
        ransac(device, HomographyProblem{0.1f}, make_matches(slots), settings, hypotheses_, best.data());
        return to_host(device, best.view())(0, 0);
    }

private:
    ListBuilder<Match> builder_;
    Image<Consensus<Homography>> hypotheses_;
};
ON_EACH_DEVICE(Ransac);

TEST_P(Ransac, ListsKeepTheirOrderAtAnyLength) {
    for (int slots : {0, 1, 1024, 1025, 7001}) {
        std::vector<Match> all(slots);
        std::vector<std::uint8_t> kept(slots);
        std::vector<Match> expected;
        for (int slot = 0; slot < slots; ++slot) {
            MakeMatches{{all.data(), kept.data()}}(slot);
            if (kept[slot]) expected.push_back(all[slot]);
        }
        EXPECT_EQ(to_host(device, make_matches(slots)), expected);
    }
}

TEST_P(Ransac, FindsTheModelThatHalfOfTheMatchesShare) {
    const Consensus<Homography> best = best_of(600);
    EXPECT_EQ(best.inliers, 200);
    EXPECT_NEAR(best.model({250, 250}).x, kTruth({250, 250}).x, 0.05);
    EXPECT_NEAR(best.model.inverse()(kTruth({100, 400})).y, 400, 0.05);
}

TEST_P(Ransac, TheSeedAloneDecidesTheSamples) {
    EXPECT_EQ(best_of(600, {1, 7}).model, best_of(600, {1, 7}).model);
    EXPECT_NE(best_of(600, {1, 7}).model, best_of(600, {1, 8}).model);
}

TEST_P(Ransac, TooFewMatchesGiveNoModel) {
    EXPECT_EQ(best_of(4).inliers, 0);
    EXPECT_EQ(best_of(0).inliers, 0);
}

constexpr HomographyProblem kProblem{0.01f};

TEST(HomographyProblem, RefittingAveragesNoiseAwayAndIgnoresOutliers) {
    constexpr Homography kModel{{{0.9f, 0.1f, 0.5f}, {-0.1f, 1.1f, -0.05f}, {0.2f, 0.1f, 1}}};
    std::mt19937 random(1);
    std::uniform_real_distribution<float> place(-1, 1), noise(-0.002f, 0.002f);
    std::vector<Match> matches;
    for (int i = 0; i < 600; ++i) {
        const Point first{place(random), place(random)}, second = kModel(first);
        matches.push_back({first, {second.x + noise(random) + (i % 3 == 0 ? 0.05f : 0), second.y + noise(random)}});
    }
    const Homography refitted = kProblem.refit(Homography::shift(0.006f, 0) * kModel, matches);
    EXPECT_NEAR(refitted({0.5f, 0.5f}).x, kModel({0.5f, 0.5f}).x, 4e-4);
}

TEST(HomographyProblem, RefusesAMirrorImage) {
    Homography model;
    EXPECT_TRUE(kProblem.fit({{{0, 0}, {0, 0}}, {{1, 0}, {-1, 0}}, {{0, 1}, {0, -1}}, {{1, 1}, {-1, -1}}}, model));
    EXPECT_FALSE(kProblem.fit({{{0, 0}, {0, 0}}, {{1, 0}, {-1, 0}}, {{0, 1}, {0, 1}}, {{1, 1}, {-1, 1}}}, model));
}

}  // namespace
}  // namespace midview
