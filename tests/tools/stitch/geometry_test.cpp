#include <gmock/gmock.h>

#include <numeric>
#include <random>

#include "core/error.hpp"
#include "tests/tools/stitch/sweep.hpp"
#include "tools/stitch/bundle.hpp"
#include "tools/stitch/canvas.hpp"
#include "tools/stitch/intrinsics.hpp"
#include "tools/stitch/overlap_graph.hpp"

namespace midview::stitching {
namespace {

constexpr Size kSize{400, 300};

TEST(Intrinsics, ProjectInvertsUnproject) {
    for (const Distortion distortion : {Distortion{}, {-0.12f}, {0.3f, 0.3f}, {-0.3f, 0.15f, 0.002f, -0.001f}}) {
        const Intrinsics intrinsics = Intrinsics::centred(kSize, distortion);
        for (const Point pixel : {Point{0, 0}, Point{399, 10}, Point{199.5f, 149.5f}}) {
            Point found;
            ASSERT_TRUE(intrinsics.project(intrinsics.unproject(pixel), found));
            EXPECT_LT(std::hypot(found.x - pixel.x, found.y - pixel.y), 0.01);
        }
    }
}

TEST(Intrinsics, RejectsRaysFromBehindOrWhereABarrelFoldsBack) {
    const Intrinsics intrinsics = Intrinsics::centred(kSize, {-0.1f});
    Point found;
    EXPECT_FALSE(intrinsics.project({0, 0, -1}, found));
    EXPECT_FALSE(intrinsics.project({3, 0, 1}, found));
    EXPECT_FALSE(intrinsics.project({0.9f, 0, 1}, found));
}

using ::testing::ElementsAre;

Link link(int first, int second, int support) {
    return {first, second, 0, 0, {{}, support}};
}

TEST(SpanningTree, StartsInTheMiddleOfTheLargestGroupAndTakesTheBestLinks) {
    const std::vector links{link(0, 1, 900), link(2, 4, 50), link(2, 3, 20), link(3, 4, 70)};
    const SpanningTree tree = central_tree(links, std::vector<std::size_t>(6, 100));
    EXPECT_THAT(tree.photos, ElementsAre(4, 3, 2));
    EXPECT_THAT(tree.links, ElementsAre(3, 1));
}

TEST(SpanningTree, TheRootOfTwoIsTheLargerOrElseTheFirst) {
    const std::vector links{link(0, 1, 10)};
    EXPECT_THAT(central_tree(links, std::vector<std::size_t>{100, 200}).photos, ElementsAre(1, 0));
    EXPECT_THAT(central_tree(links, std::vector<std::size_t>{100, 100}).photos, ElementsAre(0, 1));
}

Transfer transfer_between(const TestCamera& first, const TestCamera& second) {
    return {first.intrinsics(), second.direction_to_ray() * first.direction_to_ray().inverse(), second.intrinsics()};
}

/// Twelve photos in a full circle. Their correspondences have a third of a pixel of noise, and one in ten is an
/// outlier.
class Ring : public ::testing::Test {
protected:
    static constexpr int kCount = 12;

    Ring() {
        for (int i = 0; i < kCount; ++i) {
            sweep.push_back({.pan = 30.0f * float(i),
                             .tilt = float(i % 3),
                             .roll = float(i % 4),
                             .focal = 260.0f + 10 * float(i % 2)});
            intrinsics.push_back(sweep.back().intrinsics());
        }
        for (int i = 0; i < kCount; ++i)
            links.push_back({i, (i + 1) % kCount, 0, 0, overlap_of(sweep[i], sweep[(i + 1) % kCount])});
    }

    Overlap overlap_of(const TestCamera& first, const TestCamera& second) {
        Overlap overlap{{}, 100};
        for (int i = 0; i < 16 * 12; ++i) {
            const int column = i % 16, row = i / 16;
            const Point at{float(15 * column + 7), float(15 * row + 7)};
            Point found;
            if (!transfer_between(first, second).map(at, found)) continue;
            overlap.correspondences.push_back(
                {at, {found.x + noise(random) + (i % 10 == 0 ? 2.5f : 0), found.y + noise(random)}, 1});
        }
        return overlap;
    }

    void expect_true_cameras(const Bundle& bundle) const {
        EXPECT_TRUE(bundle.pure_rotation);
        ASSERT_EQ(bundle.links.size(), std::size_t(kCount));
        for (const Link& link : bundle.links) {
            Point found, expected;
            ASSERT_TRUE((Transfer{intrinsics[link.first], bundle.rays_between(link), intrinsics[link.second]}.map(
                {190, 90}, found)));
            transfer_between(sweep[link.first], sweep[link.second]).map({190, 90}, expected);
            EXPECT_LT(std::hypot(found.x - expected.x, found.y - expected.y), 0.3);
            EXPECT_NEAR(bundle.cameras[link.first].focal / sweep[link.first].relative_focal(), 1, 0.01);
            EXPECT_EQ(bundle.cameras[link.first].intrinsics.lens().distortion.k1, 0);
        }
    }

    std::mt19937 random{1};
    std::normal_distribution<float> noise{0, 0.33f};
    std::vector<TestCamera> sweep;
    std::vector<Intrinsics> intrinsics;
    std::vector<Link> links;
};

TEST_F(Ring, ClosesWithTheTrueFocalLengths) {
    expect_true_cameras(adjust_bundle(intrinsics, links, spanning_tree(0, links), /*find_distortion=*/true));
}

TEST_F(Ring, DropsALinkThatARepeatedPatternMade) {
    links.push_back({2, 7, 0, 0, {links[0].overlap.correspondences, 50}});
    expect_true_cameras(adjust_bundle(intrinsics, links, spanning_tree(0, links), /*find_distortion=*/true));
}

/// The first camera must look straight ahead.
Canvas canvas_of(const std::vector<TestCamera>& sweep, const StitchSettings& settings = {}, bool pure_rotation = true) {
    Bundle bundle{.cameras = {}, .links = {}, .pure_rotation = pure_rotation};
    for (const TestCamera& camera : sweep)
        bundle.cameras.push_back({camera.intrinsics(), camera.direction_to_ray(), camera.relative_focal()});
    std::vector<int> order(sweep.size());
    std::iota(order.begin(), order.end(), 0);
    return plan_canvas(bundle, order, settings);
}

TEST(Canvas, AShortSweepLiesOnTheFirstPhotographsPlane) {
    const Canvas canvas = canvas_of({{}, {.pan = 20}});
    EXPECT_FALSE(canvas.surface.cylinder);
    EXPECT_EQ(canvas.tiles[0].bounds.size(), TestCamera{}.size);
    EXPECT_NEAR(canvas.size.width, 120 + 260 * std::tan(20 * kDegree + std::atan(120 / 260.0)), 1);
    EXPECT_EQ(canvas_of({{}}, {.scale = 0.5f}).size, (Size{120, 90}));
}

TEST(Canvas, AWideSweepLiesOnACylinderEitherWay) {
    const Canvas across = canvas_of({{}, {.pan = 40}, {.pan = -40}});
    EXPECT_TRUE(across.surface.cylinder);
    EXPECT_NEAR(across.size.width, 260 * (80 * kDegree + 2 * std::atan(120 / 260.0)), 2);
    EXPECT_NEAR(across.size.height, 180, 1);
    EXPECT_GT(across.tiles[1].bounds.x, across.tiles[0].bounds.x);

    const Canvas down = canvas_of({{}, {.tilt = 38}, {.tilt = -38}});
    EXPECT_NEAR(down.size.width, 240, 1);
    EXPECT_NEAR(down.size.height, 260 * (76 * kDegree + 2 * std::atan(90 / 260.0)), 2);
    Point corner;
    const Tile& first = down.tiles[0];
    const Direction direction = down.surface.direction_of({30, float(first.bounds.y + 10)});
    ASSERT_TRUE(TestCamera{}.intrinsics().project(first.direction_to_ray * direction, corner));
    EXPECT_LT(std::max(corner.x, corner.y), 40) << "the panorama is mirrored";
}

TEST(Canvas, AFullCircleOpensThroughOnePhotographAndItsEndsMeet) {
    std::vector<TestCamera> sweep;
    for (int i = 0; i < 9; ++i) sweep.push_back({.pan = 40 * float(i)});
    const Canvas canvas = canvas_of(sweep);
    EXPECT_EQ(canvas.tiles.size(), sweep.size() + 1);
    const Direction first = canvas.surface.direction_of({0, 0});
    const Direction past_the_last = canvas.surface.direction_of({float(canvas.size.width), 0});
    EXPECT_LT(std::hypot(first.x - past_the_last.x, first.z - past_the_last.z) * TestCamera{}.focal, 0.01);
}

TEST(Canvas, ARolledPhotographDoesNotTiltTheHorizon) {
    const Canvas canvas = canvas_of({{}, {.pan = 40, .roll = 30}, {.pan = -40}});
    EXPECT_NEAR(canvas.tiles[2].bounds.y, canvas.tiles[0].bounds.y, 3);
}

TEST(Canvas, ACameraThatMovedKeepsItsPlane) {
    EXPECT_FALSE(canvas_of({{}, {.pan = 40}}, {}, /*pure_rotation=*/false).surface.cylinder);
}

TEST(Canvas, RefusesWhatCannotBeDrawn) {
    EXPECT_THROW(canvas_of({{}, {.pan = 70}}, {.projection = PanoramaProjection::planar}), Error);
    const TestCamera large{.focal = 9000, .size = {8000, 6000}};
    EXPECT_NO_THROW(canvas_of({large}, {.scale = 2}));
    EXPECT_THROW(canvas_of({large}, {.scale = 2.5f}), Error);
    EXPECT_THROW(
        canvas_of({{.focal = 9000, .size = {8000, 60}}, {.pan = 40, .focal = 9000, .size = {8000, 60}}}, {.scale = 3}),
        Error);
}

}  // namespace
}  // namespace midview::stitching
