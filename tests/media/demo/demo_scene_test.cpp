#include "media/demo/demo_scene.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "tests/support/images.hpp"

namespace midview {
namespace {

constexpr Size kSize{320, 180};

Image<Rgb> view_of(const DemoScene& scene, double seconds, float position) {
    Image<Rgb> view(scene.size());
    scene.draw(seconds, {position}, view);
    return view;
}

Image<Disparity> map_of(const DemoScene& scene, double seconds, float position) {
    Image<Disparity> map(scene.size());
    scene.draw_disparity(seconds, {position}, map);
    return map;
}

TEST(DemoScene, DepthSpansTheRange) {
    for (const DisparityRange range : {DisparityRange{0, 31}, DisparityRange{-20, 9}, DisparityRange{5, 5}}) {
        const Image<Disparity> map = map_of(DemoScene(kSize, range), 1, 0);
        const auto [least, most] = std::minmax_element(map.data(), map.data() + kSize.area());
        EXPECT_EQ(*least, range.min * kSubpixels);
        EXPECT_EQ(*most, range.max * kSubpixels);
    }
}

TEST(DemoScene, DisparityWarpsEachViewOntoTheRightEye) {
    const DemoScene scene(kSize, {-8, 23});
    const Image<Rgb> right = view_of(scene, 2.5, 1);
    const Image<Disparity> right_map = map_of(scene, 2.5, 1);
    for (const float position : {0.0f, 0.5f}) {
        const Image<Rgb> view = view_of(scene, 2.5, position);
        const Image<Disparity> map = map_of(scene, 2.5, position);
        int visible = 0;
        std::array<double, 3> errors{};  // The errors at the true disparity minus one, plus zero and plus one.
        for (int y = 0; y < kSize.height; ++y) {
            for (int x = 0; x < kSize.width; ++x) {
                const float there = float(x) - (1 - position) * float(map(x, y)) / kSubpixels;
                const int column = int(std::floor(there));
                if (column < 1 || column + 2 >= kSize.width || right_map(column, y) != map(x, y)) continue;
                for (int i = 0; i < 3; ++i) {
                    const Rgb* taps = &right(column + i - 1, y);
                    errors[i] += std::abs(std::lerp(taps[0].g, taps[1].g, there - column) - view(x, y).g);
                }
                ++visible;
            }
        }
        EXPECT_GT(visible, 0.75 * kSize.area());
        EXPECT_LT(visible, 0.98 * kSize.area()) << "some of the scene is occluded";
        EXPECT_LT(errors[1], 0.6 * std::min(errors[0], errors[2]));
    }
}

TEST(DemoScene, MotionDependsOnlyOnTime) {
    const DemoScene scene(kSize, {0, 31});
    EXPECT_LT(psnr(view_of(scene, 0, 0.5f), view_of(scene, 0.5, 0.5f)), 25);
    EXPECT_TRUE(same_pixels(view_of(scene, 0.5, 0.5f), view_of(DemoScene(kSize, {0, 31}), 0.5, 0.5f)));
}

TEST(DemoScene, FillsFramesOfAnyShapeFromEveryPosition) {
    for (const Size size : {Size{1, 1}, Size{97, 61}, Size{40, 150}, Size{300, 2}}) {
        const DemoScene scene(size, {-40, 87});
        for (const float position : {-1.0f, 2.0f}) {
            const Image<Rgb> view = view_of(scene, 4.75, position);
            EXPECT_EQ(std::count(view.data(), view.data() + size.area(), Rgb{}), 0);
        }
    }
}

}  // namespace
}  // namespace midview
