#include "vision/features/homography.hpp"

#include <gtest/gtest.h>

#include <random>

namespace midview {
namespace {

constexpr HomographyProblem kProblem{0.01f};

TEST(HomographyProblem, PolishingAveragesNoiseAwayAndIgnoresOutliers) {
    constexpr Homography kTruth{{{0.9f, 0.1f, 0.5f}, {-0.1f, 1.1f, -0.05f}, {0.2f, 0.1f, 1}}};
    std::mt19937 random(1);
    std::uniform_real_distribution<float> place(-1, 1), noise(-0.002f, 0.002f);
    std::vector<Match> matches;
    for (int i = 0; i < 600; ++i) {
        const Point first{place(random), place(random)}, second = kTruth(first);
        matches.push_back({first, {second.x + noise(random) + (i % 3 == 0 ? 0.05f : 0), second.y + noise(random)}});
    }
    const Homography polished = kProblem.polish(Homography::shift(0.006f, 0) * kTruth, matches);
    EXPECT_NEAR(polished({0.5f, 0.5f}).x, kTruth({0.5f, 0.5f}).x, 4e-4);
}

TEST(HomographyProblem, RefusesAMirrorImage) {
    Homography model;
    EXPECT_TRUE(kProblem.fit({{{0, 0}, {0, 0}}, {{1, 0}, {-1, 0}}, {{0, 1}, {0, -1}}, {{1, 1}, {-1, -1}}}, model));
    EXPECT_FALSE(kProblem.fit({{{0, 0}, {0, 0}}, {{1, 0}, {-1, 0}}, {{0, 1}, {0, 1}}, {{1, 1}, {-1, 1}}}, model));
}

}  // namespace
}  // namespace midview
