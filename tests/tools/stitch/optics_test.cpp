#include "tools/stitch/optics.hpp"

#include <gtest/gtest.h>

namespace midview::stitching {
namespace {

constexpr Size kSize{400, 300};

TEST(Optics, APixelsRayLeadsBackToIt) {
    for (const Distortion distortion : {Distortion{}, {-0.12f}, {0.3f, 0.3f}, {-0.3f, 0.15f, 0.002f, -0.001f}}) {
        const Optics optics = Optics::centred(kSize, distortion);
        for (const Point pixel : {Point{0, 0}, Point{399, 10}, Point{199.5f, 149.5f}}) {
            Point found;
            ASSERT_TRUE(optics.sees(optics.ray_of(pixel), found));
            EXPECT_LT(std::hypot(found.x - pixel.x, found.y - pixel.y), 0.01);
        }
    }
}

TEST(Optics, SeesNothingBehindItOrWhereABarrelFoldsBack) {
    const Optics optics = Optics::centred(kSize, {-0.1f});
    Point found;
    EXPECT_FALSE(optics.sees({0, 0, -1}, found));
    EXPECT_FALSE(optics.sees({3, 0, 1}, found));
    EXPECT_FALSE(optics.sees({0.9f, 0, 1}, found));
}

}  // namespace
}  // namespace midview::stitching
