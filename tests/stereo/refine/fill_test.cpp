#include "stereo/refine/fill.hpp"

#include "tests/support/devices.hpp"
#include "tests/support/images.hpp"

namespace midview {
namespace {

constexpr Size kSize{96, 64};
constexpr Rgba kGrey{100, 100, 100, 255};

class Fill : public OnEachDevice {
protected:
    /// Each argument gives a pixel of its image.
    template <class Colour, class Left, class Right>
    Image<Disparity> fill_left(Colour colour, Left left, Right right, DisparityRange range = {0, 63}) {
        const auto upload = [&](auto pixel) { return to_device(device, make_image(kSize, pixel).view()); };
        Image<Disparity> filled(device, kSize);
        HoleFiller filler;
        filler.fill(device, Side::left, upload(colour), {upload(left), upload(right)}, range, 8, filled);
        return to_host(device, filled.view());
    }

    static Rgba grey(int /*x*/, int /*y*/) { return kGrey; }
    static Disparity unknown(int /*x*/, int /*y*/) { return kUnknownDisparity; }
    static Disparity pixels(int disparity) { return Disparity(disparity * kSubpixels); }
};
ON_EACH_DEVICE(Fill);

TEST_P(Fill, TakesTheBackgroundInAnOcclusionWhateverTheColours) {
    const auto left = [](int x, int) { return x < 40 ? pixels(4) : x < 56 ? kUnknownDisparity : pixels(20); };
    const auto right = [](int x, int) { return x < 36 ? pixels(4) : pixels(20); };
    const Image<Disparity> filled = fill_left(grey, left, right);
    for (int x = 40; x < 56; ++x) EXPECT_EQ(filled(x, 30), pixels(4)) << x;
    EXPECT_EQ(filled(56, 30), pixels(20));
}

TEST_P(Fill, FollowsColourWhereTheOtherEyeKnowsNothing) {
    const auto colour = [](int x, int) { return x < 45 ? kGrey : Rgba{200, 30, 30, 255}; };
    const auto left = [](int x, int) { return x < 30 ? pixels(4) : x < 70 ? kUnknownDisparity : pixels(20); };
    const Image<Disparity> filled = fill_left(colour, left, unknown);
    EXPECT_EQ(filled(44, 30), pixels(4));
    EXPECT_EQ(filled(45, 30), pixels(20));
}

TEST_P(Fill, CarriesASlantIntoTheSideStrip) {
    const auto plane = [](int x, int y) { return Disparity(pixels(40) - 3 * x + 2 * y); };
    const Image<Disparity> filled = fill_left(
        grey, [&](int x, int y) { return x < 40 ? kUnknownDisparity : plane(x, y); }, unknown);
    EXPECT_NEAR(filled(0, 30), plane(0, 30), kSubpixels);  // A flat fill would be 7.5 px off.
}

TEST_P(Fill, IsDenseEvenWithNothingKnown) {
    EXPECT_TRUE(
        same_pixels(fill_left(grey, unknown, unknown, {5, 9}), make_image(kSize, [](int, int) { return pixels(5); })));
}

}  // namespace
}  // namespace midview
