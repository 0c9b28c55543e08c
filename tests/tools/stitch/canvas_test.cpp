#include "tools/stitch/canvas.hpp"

#include <numeric>

#include "core/error.hpp"
#include "tests/tools/stitch/sweep.hpp"

namespace midview::stitching {
namespace {

/// The first take must look straight ahead.
Canvas canvas_of(const std::vector<Take>& takes, const StitchSettings& settings = {}, bool turned = true) {
    Bundle bundle{.cameras = {}, .links = {}, .turned = turned};
    for (const Take& take : takes)
        bundle.cameras.push_back({take.optics(), take.ray_of_direction(), take.relative_focal()});
    std::vector<int> order(takes.size());
    std::iota(order.begin(), order.end(), 0);
    return plan_canvas(bundle, order, settings);
}

TEST(Canvas, AShortSweepLiesOnTheFirstPhotographsPlane) {
    const Canvas canvas = canvas_of({{}, {.pan = 20}});
    EXPECT_FALSE(canvas.surface.cylinder);
    EXPECT_EQ(canvas.tiles[0].bounds.size(), Take{}.size);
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
    ASSERT_TRUE(Take{}.optics().sees(first.ray_of_direction * direction, corner));
    EXPECT_LT(std::max(corner.x, corner.y), 40) << "the panorama is mirrored";
}

TEST(Canvas, AFullCircleOpensThroughOnePhotographAndItsEndsMeet) {
    std::vector<Take> takes;
    for (int i = 0; i < 9; ++i) takes.push_back({.pan = 40 * float(i)});
    const Canvas canvas = canvas_of(takes);
    EXPECT_EQ(canvas.tiles.size(), takes.size() + 1);
    const Direction first = canvas.surface.direction_of({0, 0});
    const Direction past_the_last = canvas.surface.direction_of({float(canvas.size.width), 0});
    EXPECT_LT(std::hypot(first.x - past_the_last.x, first.z - past_the_last.z) * Take{}.focal, 0.01);
}

TEST(Canvas, ARolledPhotographDoesNotTiltTheHorizon) {
    const Canvas canvas = canvas_of({{}, {.pan = 40, .roll = 30}, {.pan = -40}});
    EXPECT_NEAR(canvas.tiles[2].bounds.y, canvas.tiles[0].bounds.y, 3);
}

TEST(Canvas, ACameraThatMovedKeepsItsPlane) {
    EXPECT_FALSE(canvas_of({{}, {.pan = 40}}, {}, /*turned=*/false).surface.cylinder);
}

TEST(Canvas, RefusesWhatCannotBeDrawn) {
    EXPECT_THROW(canvas_of({{}, {.pan = 70}}, {.projection = Projection::planar}), Error);
    const Take large{.focal = 9000, .size = {8000, 6000}};
    EXPECT_NO_THROW(canvas_of({large}, {.scale = 2}));
    EXPECT_THROW(canvas_of({large}, {.scale = 2.5f}), Error);
    EXPECT_THROW(
        canvas_of({{.focal = 9000, .size = {8000, 60}}, {.pan = 40, .focal = 9000, .size = {8000, 60}}}, {.scale = 3}),
        Error);
}

}  // namespace
}  // namespace midview::stitching
