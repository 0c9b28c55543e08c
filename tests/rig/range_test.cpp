#include "rig/range.hpp"

#include <gtest/gtest.h>

namespace midview {
namespace {

constexpr Size kEye{640, 360};

TEST(RangeKeeper, HoldsStillWhileTheSceneWavers) {
    RangeKeeper keeper(kEye);
    keeper.add_scene({10, 50});
    const DisparityRange first = keeper.range();
    for (int i = 0; i < 50; ++i) {
        keeper.add_scene({10 + i % 3 * 2 - 2, 50 + i % 4 * 2 - 2});
        ASSERT_EQ(keeper.range(), first);
    }
}

TEST(RangeKeeper, WidensAtOnceAndNarrowsSlowly) {
    RangeKeeper keeper(kEye);
    keeper.add_scene({10, 20});
    keeper.add_scene({10, 100});
    const DisparityRange wide = keeper.range();
    EXPECT_GT(wide.max, 100);
    for (int i = 0; i < 5; ++i) keeper.add_scene({10, 20});
    EXPECT_EQ(keeper.range(), wide);
    for (int i = 0; i < 10; ++i) keeper.add_scene({10, 20});
    EXPECT_EQ(keeper.range().count(), kRangeStep);
}

TEST(RangeKeeper, EndlessPressureDoesNotRunAway) {
    RangeKeeper keeper(kEye);
    keeper.add_scene({10, 20});
    for (int i = 0; i < 100; ++i) keeper.add_pressure({true, true});
    EXPECT_EQ(keeper.range().count(), 3 * kRangeStep);
}

TEST(RangeKeeper, StaysWithinTheLimits) {
    for (DisparityRange scene :
         {DisparityRange{-2000, 2000}, DisparityRange{2040, 2047}, DisparityRange{-2047, -2040}}) {
        RangeKeeper keeper({kMaxEyeSide, kMaxEyeSide});
        keeper.add_scene(scene);
        keeper.add_pressure({true, true});
        EXPECT_LE(keeper.range().count(), kMaxDisparityCount);
        EXPECT_GE(keeper.range().min, -kMaxDisparity);
        EXPECT_LE(keeper.range().max, kMaxDisparity);
    }
}

}  // namespace
}  // namespace midview
