#include "render/synthesis/resample.hpp"

#include <cmath>

#include "tests/support/devices.hpp"
#include "tests/support/images.hpp"

namespace midview {
namespace {

using Resampling = OnEachDevice;
ON_EACH_DEVICE(Resampling);

TEST_P(Resampling, DoublingKeepsThePixelsAndFindsFineDetailBetweenThem) {
    const auto wave = [](double x) { return 128 + 100 * std::sin(1.5 * x); };  // A line would lose 27 levels of it.
    for (int width : {1, 5, 8, 9, 97}) {
        const Image<Rgba> eye = make_image({width, 3}, [&](int x, int) {
            return Rgba{7, Grey(std::lround(wave(x))), 255, 255};
        });
        Image<Rgba> doubled(device, {2 * width, 3});
        double_width(device, to_device(device, eye.view()), doubled);
        const Image<Rgba> result = to_host(device, doubled.view());
        for (int x = 0; x < width; ++x) {
            const Rgba between = result(2 * x + 1, 2);
            EXPECT_EQ(result(2 * x, 2), eye(x, 2));
            EXPECT_EQ(between, (Rgba{7, between.g, 255, 255}));
            if (x < 3 || x >= width - 4) continue;
            EXPECT_NEAR(between.g, wave(x + 0.5), 2.5);
        }
    }
}

TEST_P(Resampling, ShrinkingAveragesColoursAndScalesDisparities) {
    const auto stripes = make_image({64, 8}, [](int x, int) { return Rgba{Grey(x % 2 * 200), 0, 0, 255}; });
    Image<Rgba> colours(device, {16, 4});
    rescale(device, to_device(device, stripes.view()), colours);
    EXPECT_EQ(to_host(device, colours.view())(7, 2), (Rgba{100, 0, 0, 255}));

    const auto steps = make_image({64, 8}, [](int x, int) { return x < 32 ? Disparity(-400) : kUnknownDisparity; });
    Image<Disparity> map(device, {16, 4});
    rescale(device, to_device(device, steps.view()), map);
    EXPECT_TRUE(same_pixels(to_host(device, map.view()), make_image({16, 4}, [](int x, int) {
                                return x < 8 ? Disparity(-100) : kUnknownDisparity;
                            })));
}

}  // namespace
}  // namespace midview
