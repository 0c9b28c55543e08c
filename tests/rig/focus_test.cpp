#include "rig/report/focus.hpp"

#include "media/formats/still.hpp"
#include "tests/rig/lens_flaws.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/eyes.hpp"
#include "tests/support/files.hpp"

namespace midview {
namespace {

constexpr Size kSize{320, 200};

Eyes demo_pair() {
    return demo_eyes(DemoScene({480, 270}, {2, 24}), 0);
}

std::optional<float> mismatch(const Device& device, const Image<Rgba>& left, const Image<Rgba>& right) {
    return FocusMeter().measure(device, {shared_on(device, left), shared_on(device, right)});
}

using Focus = OnEachDevice;
ON_EACH_DEVICE(Focus);

TEST_P(Focus, RecoversAKnownBlurOfEitherEye) {
    const Eyes eyes = demo_pair();
    for (double sigma : {0.8, 1.5, 3.0}) {
        EXPECT_NEAR(mismatch(device, eyes.left, blurred(eyes.right, sigma)).value(), sigma, 0.15 * sigma);
    }
    EXPECT_NEAR(mismatch(device, blurred(eyes.left, 2), eyes.right).value(), -2, 0.2);
}

TEST_P(Focus, CountsOnlyTheBlurThatTheEyesDoNotShare) {
    const Eyes eyes = demo_pair();
    EXPECT_NEAR(mismatch(device, blurred(eyes.left, 1.5), blurred(eyes.right, 2.5)).value(), 2, 0.2);
}

TEST_P(Focus, IsUnmovedByExposureNoiseAndDisparity) {
    const auto flawed = [](const Image<Rgba>& eye) { return noisy(tinted(eye, {0.7f, 0.6f, 0.5f}, 20), 3); };
    for (const Eyes& eyes : {demo_pair(), bands(kSize, {-30, 0, 45})}) {
        EXPECT_NEAR(mismatch(device, eyes.left, flawed(eyes.right)).value(), 0, 0.4);
        EXPECT_NEAR(mismatch(device, eyes.left, flawed(blurred(eyes.right, 1.5))).value(), 1.5, 0.2);
    }
}

TEST_P(Focus, IsUnknownWithoutSharedDetail) {
    for (Size size : {Size{1, 1}, Size{3000, 2}, Size{9, 9}}) {
        const Eyes eyes = bands(size, {1});
        EXPECT_FALSE(mismatch(device, eyes.left, eyes.right));
    }
    EXPECT_FALSE(mismatch(device, bands(kSize, {0}).left, blank_eyes(kSize, 90).right));
    EXPECT_FALSE(mismatch(device, bands(kSize, {0}).left, bands(kSize, {0}, 1).right));
}

TEST_P(Focus, FindsGoodRealPairsEquallySharpAndRecoversABlur) {
    for (const std::string scene : {"disparity/piano", "disparity/kitti2015_000027"}) {
        SKIP_WITHOUT_DATA(scene);
        const auto eye = [&](const char* name) {
            const Image<Rgb> picture = read_still(real_data(scene + name));
            return make_image(picture.size(), [&](int x, int y) { return opaque(picture(x, y)); });
        };
        const Eyes eyes{eye("/im0.png"), eye("/im1.png")};
        EXPECT_NEAR(mismatch(device, eyes.left, eyes.right).value(), 0, harmless_focus_mismatch(eyes.left.size()));
        EXPECT_NEAR(mismatch(device, eyes.left, blurred(eyes.right, 2)).value(), 2, 0.2);
    }
}

TEST(FocusOnCuda, GivesTheBitsOfTheCpu) {
    SKIP_WITHOUT_CUDA();
    const Eyes eyes = demo_pair();
    for (double sigma : {1.0, 3.0}) {
        const Image<Rgba> soft = blurred(eyes.right, sigma);
        EXPECT_EQ(mismatch(Device::cuda(), eyes.left, soft).value(), mismatch(Device::cpu(), eyes.left, soft).value());
    }
}

}  // namespace
}  // namespace midview
