#include <gtest/gtest.h>

#include "rig/range/depth_extent.hpp"
#include "rig/range/range_selector.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/eyes.hpp"

namespace midview {
namespace {

constexpr Size kEye{640, 360};

TEST(RangeSelector, HoldsStillWhileTheSceneWavers) {
    RangeSelector selector(kEye, usual_range(kEye));
    selector.add_scene({10, 50});
    const DisparityRange first = selector.range();
    for (int i = 0; i < 50; ++i) {
        selector.add_scene({10 + i % 3 * 2 - 2, 50 + i % 4 * 2 - 2});
        ASSERT_EQ(selector.range(), first);
    }
}

TEST(RangeSelector, WidensAtOnceAndNarrowsSlowly) {
    RangeSelector selector(kEye, usual_range(kEye));
    selector.add_scene({10, 20});
    selector.add_scene({10, 100});
    const DisparityRange wide = selector.range();
    EXPECT_GT(wide.max, 100);
    for (int i = 0; i < 5; ++i) selector.add_scene({10, 20});
    EXPECT_EQ(selector.range(), wide);
    for (int i = 0; i < 10; ++i) selector.add_scene({10, 20});
    EXPECT_EQ(selector.range().count(), kRangeStep);
}

TEST(RangeSelector, EndlessOverflowDoesNotRunAway) {
    RangeSelector selector(kEye, usual_range(kEye));
    selector.add_scene({10, 20});
    for (int i = 0; i < 100; ++i) selector.add_overflow({true, true});
    EXPECT_EQ(selector.range().count(), 3 * kRangeStep);
}

TEST(RangeSelector, StaysWithinTheLimits) {
    for (DisparityRange scene :
         {DisparityRange{-2000, 2000}, DisparityRange{2040, 2047}, DisparityRange{-2047, -2040}}) {
        RangeSelector selector({kMaxEyeSide, kMaxEyeSide}, {0, 31});
        selector.add_scene(scene);
        selector.add_overflow({true, true});
        EXPECT_LE(selector.range().count(), kMaxDisparityCount);
        EXPECT_GE(selector.range().min, -kMaxDisparity);
        EXPECT_LE(selector.range().max, kMaxDisparity);
    }
}

class DepthExtents : public OnEachDevice {
protected:
    /// The next frame: a ramp of 20 pixels from `far`, with a speck that is much nearer.
    DepthExtent step(int far, bool cut = false) {
        const auto disparity = [&](int x, int y) { return Disparity(x < 9 && y < 9 ? 9000 : far * kSubpixels + x); };
        Frame frame = blank_eyes({320, 90}).frame_on(device);
        frame.eye(Side::left).disparity = shared_on(device, make_image({320, 90}, disparity));
        if (cut) extent_ = {};
        return extent_.update(meter_.measure(device, frame), time_ += 0.04);
    }

private:
    DepthMeter meter_;
    SmoothedExtent extent_;
    double time_ = 0;
};
ON_EACH_DEVICE(DepthExtents);

TEST_P(DepthExtents, IgnoresSpecksAndJumpsAtCuts) {
    const DepthExtent first = step(-5);
    EXPECT_NEAR(first.far, -5, 1);
    EXPECT_NEAR(first.near, 15, 1);
    EXPECT_NEAR(step(40, true).far, 40, 1);
}

TEST_P(DepthExtents, FollowsAChangeLateAndSmoothly) {
    float last = step(0).far;
    for (int frame = 0; frame < kReadbackLag; ++frame) EXPECT_EQ(step(30).far, last);
    for (int frame = 0; frame < 75; ++frame) {
        const float far = step(30).far;
        EXPECT_GT(far, last);
        EXPECT_LT(far, last + 2);
        last = far;
    }
    EXPECT_NEAR(last, 30, 1);
}

}  // namespace
}  // namespace midview
