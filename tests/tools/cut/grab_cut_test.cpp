#include "tools/cut/grab_cut.hpp"

#include <cmath>

#include "tests/support/devices.hpp"
#include "tests/support/images.hpp"

namespace midview {
namespace {

constexpr Size kSize{97, 61};
constexpr Rect kBox{15, 6, 70, 50};

bool in_disc(int x, int y, int centre_x) {
    return std::hypot(x - centre_x, y - 30) < 13;
}

/// Two red discs, at x = 33 and x = 66, on green.
Image<Rgba> two_discs() {
    return make_image(kSize, [](int x, int y) {
        const Rgba grain = colour_texture(x, y);
        const bool red = in_disc(x, y, 33) || in_disc(x, y, 66);
        return Rgba{Grey(grain.r / 4 + 150 * red), Grey(grain.g / 4 + 150 * !red), Grey(grain.b / 4), 255};
    });
}

template <class Test>
Image<Grey> mask_of(Size size, Test test) {
    return make_image(size, [&](int x, int y) { return Grey(test(x, y) ? 255 : 0); });
}

class Cutting : public OnEachDevice {
protected:
    Image<Grey> cut(const Image<Rgba>& picture, const Selection& selection, const Image<Disparity>& disparity = {},
                    DisparityRange range = {}) const {
        const Image<Rgba> colours = to_device(device, picture.view());
        const Image<Disparity> depth = to_device(device, disparity.view());
        GrabCut cutter(device);
        return to_host(device, cutter.cut(colours, selection, depth, range));
    }
};
ON_EACH_DEVICE(Cutting);

TEST_P(Cutting, FindsTheSubjectInABoxOfAnyReach) {
    const Image<Grey> discs = mask_of(kSize, [](int x, int y) { return in_disc(x, y, 33) || in_disc(x, y, 66); });
    for (const Rect box : {kBox, Rect{10, -20, 500, 75}, Rect{0, 0, kSize.width, kSize.height}}) {
        EXPECT_TRUE(same_pixels(cut(two_discs(), {box}), discs));
    }
}

TEST_P(Cutting, StrokesDecideTheirPixels) {
    const Stroke drop{{{66, 12}, {66, 48}}, 14, false};
    const Stroke keep{{{18, 9}}, 2, true};
    const Image<Grey> mask = cut(two_discs(), {kBox, {drop, keep}});
    EXPECT_EQ(mask(33, 30), 255);
    EXPECT_EQ(mask(66, 30), 0);
    EXPECT_EQ(mask(18, 9), 255);
    EXPECT_EQ(mask(18, 50), 0);
}

TEST_P(Cutting, NothingStandsOutOfAFlatOrTinyPicture) {
    for (const Size size : {Size{1, 1}, Size{2, 9}, kSize}) {
        const Image<Rgba> flat = make_image(size, [](int, int) { return Rgba{90, 90, 90, 255}; });
        EXPECT_TRUE(same_pixels(cut(flat, {{-5, -5, 40, 40}}), mask_of(size, [](int, int) { return false; })));
    }
}

TEST_P(Cutting, DepthPartsASubjectFromABackgroundOfItsColours) {
    const auto picture = make_image(kSize, [](int x, int y) { return colour_texture(x, y); });
    const auto map =
        make_image(kSize, [](int x, int y) { return Disparity(kSubpixels * (in_disc(x, y, 50) ? 9 : -7)); });
    EXPECT_TRUE(same_pixels(cut(picture, {kBox}, map, {-16, 15}),
                            mask_of(kSize, [](int x, int y) { return in_disc(x, y, 50); })));
}

}  // namespace
}  // namespace midview
