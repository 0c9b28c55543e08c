#include "vision/flow/motion_colours.hpp"

#include "tests/support/devices.hpp"
#include "tests/support/images.hpp"

namespace midview {
namespace {

using MotionColours = OnEachDevice;
ON_EACH_DEVICE(MotionColours);

TEST_P(MotionColours, HueIsDirectionAndSaturationIsSpeed) {
    constexpr std::int16_t kFull = 4 * kMotionSteps;
    const Motion backs[] = {{0, 0}, {-kFull, 0}, {9 * kFull, 0}, {-kFull / 4, 0}, {0, -kFull}, {0, 0}};
    const Rgba expected[] = {{255, 255, 255, 255}, {255, 0, 0, 255},   {0, 255, 255, 255},
                             {255, 128, 128, 255}, {128, 255, 0, 255}, {190, 190, 190, 255}};
    const auto motion = to_device(device, make_image({6, 1}, [&](int x, int) { return backs[x]; }).view());
    const auto age = to_device(device, make_image({6, 1}, [](int x, int) { return Age(x < 5); }).view());

    Image<Rgba> picture(device, {12, 2});
    colour_motion(device, {motion, age, 2}, 8, picture);
    EXPECT_TRUE(
        same_pixels(to_host(device, picture.view()), make_image({12, 2}, [&](int x, int) { return expected[x / 2]; })));

    colour_motion(device, {}, 8, picture);
    EXPECT_EQ(to_host(device, picture.view())(3, 1), expected[0]);
}

}  // namespace
}  // namespace midview
