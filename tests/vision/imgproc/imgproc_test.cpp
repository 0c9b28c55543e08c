#include "vision/imgproc/imgproc.hpp"

#include <cmath>

#include "tests/support/devices.hpp"
#include "tests/support/eyes.hpp"

namespace midview {
namespace {

using Resampling = OnEachDevice;
ON_EACH_DEVICE(Resampling);

TEST_P(Resampling, ShrinkingAveragesColoursAndScalesDisparities) {
    const auto stripes = make_image({64, 8}, [](int x, int) { return Rgba{Grey(x % 2 * 200), 0, 0, 255}; });
    Image<Rgba> colours(device, {16, 4});
    resize(device, to_device(device, stripes.view()), colours);
    EXPECT_EQ(to_host(device, colours.view())(7, 2), (Rgba{100, 0, 0, 255}));

    const auto steps = make_image({64, 8}, [](int x, int) { return x < 32 ? Disparity(-400) : kUnknownDisparity; });
    Image<Disparity> map(device, {16, 4});
    resize(device, to_device(device, steps.view()), map);
    EXPECT_TRUE(same_pixels(to_host(device, map.view()), make_image({16, 4}, [](int x, int) {
                                return x < 8 ? Disparity(-100) : kUnknownDisparity;
                            })));
}

TEST_P(Resampling, APyramidLevelIsTheResizedPictureAndIsBuiltOnce) {
    const Image<Rgba> picture = make_image({192, 128}, [](int x, int y) { return colour_texture(x, y); });
    SourceView view{.colour = shared_on(device, picture)};
    PyramidBuilder pyramid, another;
    for (const int factor : {1, 2, 4, 8}) {
        const PyramidLevel level = pyramid.level(device, view, factor, Filter::tent);
        Image<Rgba> resized(device, {192 / factor, 128 / factor});
        resize(device, view.colour, resized);
        const Rect inner = grown(whole(resized.size()), -1);  // The two treat the border differently.
        EXPECT_GT(psnr(to_host(device, level.colour.crop(inner)), to_host(device, resized.view().crop(inner))), 55);
        EXPECT_EQ(to_host(device, level.grey)(5, 7), luma(to_host(device, level.colour)(5, 7)));
        EXPECT_EQ(another.level(device, view, factor, Filter::tent).grey.revision(), level.grey.revision());
    }
    EXPECT_EQ(pyramid.level(device, view, 5).grey.size(), (Size{39, 26}));

    view.set_colour(shared_on(device, blank_eyes({192, 128}, 255).left));
    EXPECT_EQ(to_host(device, pyramid.level(device, view, 2, Filter::tent).grey)(0, 0), 255);
    EXPECT_EQ(to_host(device, pyramid.level(device, view, PyramidBuilder::kLargestTentFactor, Filter::tent).grey)(0, 0),
              255);
}

TEST_P(Resampling, AnAreaLevelHoldsTheMeanOfEachSquare) {
    const Image<Rgba> picture = make_image({193, 131}, [](int x, int y) { return colour_texture(x, y); });
    SourceView view{.colour = shared_on(device, picture)};
    for (const int factor : {2, 3, 6, 8, 64}) {
        const Image<Rgba> level = to_host(device, PyramidBuilder().level(device, view, factor).colour);
        EXPECT_EQ(level.size(), (Size{ceil_div(193, factor), ceil_div(131, factor)}));
        double sum = 0;
        for (int y = factor; y < 2 * factor; ++y) {
            for (int x = factor; x < 2 * factor; ++x) sum += picture(x, y).g;
        }
        EXPECT_NEAR(level(1, 1).g, sum / (factor * factor), 1.5) << factor;  // Each halving rounds.
    }
}

}  // namespace
}  // namespace midview
