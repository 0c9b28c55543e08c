#include "tools/stitch/bundle.hpp"

#include <random>

#include "tests/tools/stitch/sweep.hpp"

namespace midview::stitching {
namespace {

Transfer transfer_between(const Take& first, const Take& second) {
    return {first.optics(), second.ray_of_direction() * first.ray_of_direction().inverse(), second.optics()};
}

/// A ring of twelve, tied with a third of a pixel's noise and an outlier in ten.
class Ring : public ::testing::Test {
protected:
    static constexpr int kCount = 12;

    Ring() {
        for (int i = 0; i < kCount; ++i) {
            takes.push_back({.pan = 30.0f * float(i),
                             .tilt = float(i % 3),
                             .roll = float(i % 4),
                             .focal = 260.0f + 10 * float(i % 2)});
            optics.push_back(takes.back().optics());
        }
        for (int i = 0; i < kCount; ++i)
            links.push_back({i, (i + 1) % kCount, 0, 0, tie(takes[i], takes[(i + 1) % kCount])});
    }

    Overlap tie(const Take& first, const Take& second) {
        Overlap overlap{{}, 100};
        for (int i = 0; i < 16 * 12; ++i) {
            const int column = i % 16, row = i / 16;
            const Point at{float(15 * column + 7), float(15 * row + 7)};
            Point found;
            if (!transfer_between(first, second).finds(at, found)) continue;
            overlap.ties.push_back(
                {at, {found.x + noise(random) + (i % 10 == 0 ? 2.5f : 0), found.y + noise(random)}, 1});
        }
        return overlap;
    }

    void expect_true_cameras(const Bundle& bundle) const {
        EXPECT_TRUE(bundle.turned);
        ASSERT_EQ(bundle.links.size(), std::size_t(kCount));
        for (const Link& link : bundle.links) {
            Point found, expected;
            ASSERT_TRUE(
                (Transfer{optics[link.first], bundle.rays_between(link), optics[link.second]}.finds({190, 90}, found)));
            transfer_between(takes[link.first], takes[link.second]).finds({190, 90}, expected);
            EXPECT_LT(std::hypot(found.x - expected.x, found.y - expected.y), 0.3);
            EXPECT_NEAR(bundle.cameras[link.first].focal / takes[link.first].relative_focal(), 1, 0.01);
            EXPECT_EQ(bundle.cameras[link.first].optics.lens().distortion.k1, 0);
        }
    }

    std::mt19937 random{1};
    std::normal_distribution<float> noise{0, 0.33f};
    std::vector<Take> takes;
    std::vector<Optics> optics;
    std::vector<Link> links;
};

TEST_F(Ring, ClosesWithTheTrueFocalLengths) {
    expect_true_cameras(adjust_bundle(optics, links, grow_tree(0, links), /*find_distortion=*/true));
}

TEST_F(Ring, DropsALinkThatARepeatedPatternMade) {
    links.push_back({2, 7, 0, 0, {links[0].overlap.ties, 50}});
    expect_true_cameras(adjust_bundle(optics, links, grow_tree(0, links), /*find_distortion=*/true));
}

}  // namespace
}  // namespace midview::stitching
