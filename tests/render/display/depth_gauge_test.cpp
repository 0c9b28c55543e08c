#include "render/display/depth_gauge.hpp"

#include "tests/support/devices.hpp"
#include "tests/support/images.hpp"

namespace midview {
namespace {

class Gauging : public OnEachDevice {
protected:
    /// The next frame: a ramp of 20 pixels from `far`, with a speck that is much nearer.
    DepthExtent step(int far, bool cut = false) {
        const auto disparity = [&](int x, int y) { return Disparity(x < 9 && y < 9 ? 9000 : far * kSubpixels + x); };
        map_ = to_device(device, make_image({320, 90}, disparity).view());
        scene_.disparity.left = map_;
        scene_.starts_shot = cut;
        scene_.time += 0.04;
        ++scene_.revision;
        return gauge_.measure(device, scene_);
    }

private:
    DepthGauge gauge_;
    Image<Disparity> map_;
    Scene scene_;
};
ON_EACH_DEVICE(Gauging);

TEST_P(Gauging, IgnoresSpecksAndJumpsAtCuts) {
    const DepthExtent first = step(-5);
    EXPECT_NEAR(first.far, -5, 1);
    EXPECT_NEAR(first.near, 15, 1);
    EXPECT_NEAR(step(40, true).far, 40, 1);
}

TEST_P(Gauging, FollowsAChangeLateAndSmoothly) {
    float last = step(0).far;
    for (int frame = 0; frame < DepthGauge::kLag; ++frame) EXPECT_EQ(step(30).far, last);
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
