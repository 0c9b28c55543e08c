#include "render/display/layout.hpp"

#include "core/error.hpp"
#include "tests/render/scenes.hpp"
#include "tests/support/devices.hpp"

namespace midview {
namespace {

constexpr Rgba kBlack = {0, 0, 0, 255};

class Displays : public OnEachDevice {
protected:
    Image<Rgba> show(Display kind) {
        settings.display.kind = kind;
        return drawn(device, CardScene(device).scene(), settings);
    }
    static Image<Rgba> part(const Image<Rgba>& picture, Rect rect) {
        return to_host(Device::cpu(), picture.view().crop(rect));
    }

    RenderSettings settings;
    const Image<Rgba> left = CardScene(Device::cpu()).truth(0);
    const Image<Rgba> right = CardScene(Device::cpu()).truth(1);
};
ON_EACH_DEVICE(Displays);

TEST_P(Displays, PackedPairsHoldTheEyes) {
    EXPECT_TRUE(same_pixels(part(show(Display::side_by_side), {160, 0, 160, 60}), right));
    EXPECT_TRUE(same_pixels(part(show(Display::top_bottom), {0, 0, 160, 60}), left));
    EXPECT_EQ(show(Display::half_side_by_side).size(), (Size{160, 60}));
    EXPECT_EQ(show(Display::half_top_bottom).size(), (Size{160, 60}));
    settings.display.reverse_views = true;
    EXPECT_TRUE(same_pixels(part(show(Display::side_by_side), {160, 0, 160, 60}), left));
}

TEST_P(Displays, DepthStrengthSetsTheEyeSeparation) {
    settings.display.depth_strength = 0.5f;
    const Image<Rgba> pair = show(Display::side_by_side);
    settings.position = 0.75f;
    EXPECT_TRUE(same_pixels(part(pair, {160, 0, 160, 60}), show(Display::view)));
}

TEST_P(Displays, WhatIsConvergedOnStandsStill) {
    const CardScene card(device);
    SceneRenderer renderer(device);
    settings.display.kind = Display::side_by_side;
    const auto before = renderer.draw(card.scene(), settings);
    EXPECT_EQ(before->disparity_at(160 + 10, 5), CardScene::kWall);
    before->converge_on(before->disparity_at(80, 30).value(), settings.display);
    const Image<Rgba> pair = pixels_of(renderer.draw(card.scene(), settings));
    EXPECT_TRUE(same_pixels(part(pair, {60, 20, 30, 20}), part(pair, {160 + 60, 20, 30, 20})));
}

TEST_P(Displays, InterleavesKeepTheirParityOnTheScreen) {
    settings.display.screen_x = -3;
    settings.display.screen_y = 8;
    const auto woven = [&](int across, int down) {
        return make_image(left.size(), [&](int x, int y) {
            return ((x - 3) * across + (y + 8) * down) & 1 ? right(x, y) : left(x, y);
        });
    };
    EXPECT_TRUE(same_pixels(show(Display::rows), woven(0, 1)));
    EXPECT_TRUE(same_pixels(show(Display::columns), woven(1, 0)));
    EXPECT_TRUE(same_pixels(show(Display::checker), woven(1, 1)));
}

TEST_P(Displays, AnaglyphsAreMixedInLinearLight) {
    const CardScene card(device, {8, 8});
    Scene scene = card.scene();
    scene.set_eyes(shared_on(device, blank_eyes({8, 8}, 188).left), shared_on(device, blank_eyes({8, 8}).left));
    settings.display.kind = Display::anaglyph;
    // Level 188 is 0.503 of white, and the left matrix's rows sum to these.
    EXPECT_EQ(drawn(device, scene, settings)(4, 4), (Rgba{192, 0, 0, 255}));  // 1.05, < 0, < 0
    settings.display.glasses = Glasses::green_magenta;
    EXPECT_EQ(drawn(device, scene, settings)(4, 4), (Rgba{0, 196, 0, 255}));  // < 0, 1.095, < 0
    settings.display.glasses = Glasses::amber_blue;
    EXPECT_EQ(drawn(device, scene, settings)(4, 4), (Rgba{201, 184, 0, 255}));  // 1.156, 0.95, < 0
}

TEST_P(Displays, RgbdHasTheViewAndItsDepthWithWhiteNear) {
    const Image<Rgba> picture = show(Display::rgbd);
    EXPECT_TRUE(same_pixels(part(picture, {0, 0, 160, 60}), show(Display::view)));
    EXPECT_NEAR(picture(160 + 80, 30).g, 255.0 * CardScene::kCard / 31, 1);
    EXPECT_NEAR(picture(160 + 10, 5).g, 255.0 * CardScene::kWall / 31, 1);
}

TEST_P(Displays, RgbdKeepsTheMapsDepthWhereColoursCannotTellSurfacesApart) {
    const CardScene card(device);
    const auto plain = [&](Grey level) { return shared_on(device, blank_eyes({160, 60}, level).left); };
    Scene scene = card.scene();
    scene.set_eyes(plain(100), plain(140));
    settings.display.kind = Display::rgbd;
    const Rect depth = {160, 0, 160, 60};
    EXPECT_TRUE(same_pixels(part(drawn(device, scene, settings), depth), part(show(Display::rgbd), depth)));
}

TEST_P(Displays, QuiltsRunFromTheBottomLeftWithSparePixelsAtTheTopRight) {
    settings.display.auto_depth = AutoDepth::off;
    settings.display.overrides = {.quilt_grid = {3, 2}, .quilt_size = {482, 121}, .view_aspect = 160.0f / 60};
    const Image<Rgba> quilt = show(Display::quilt);
    EXPECT_TRUE(same_pixels(part(quilt, {0, 61, 160, 60}), left));
    EXPECT_GT(psnr(part(quilt, {320, 1, 160, 60}), right), 50);
    EXPECT_EQ(quilt(100, 0), kBlack);
    EXPECT_EQ(quilt(480, 50), kBlack);
}

TEST_P(Displays, AQuiltOfTooManyRowsIsRefusedBeforeItIsMade) {
    settings.display.overrides = {.quilt_grid = {kMaxViews, 1}, .quilt_size = {kMaxPictureSide, kMaxPictureSide}};
    EXPECT_THROW(show(Display::quilt), UsageError);
}

TEST_P(Displays, FitLeavesBarsAndCropFills) {
    settings.position = 0;
    settings.display.size = {160, 100};
    const Image<Rgba> fitted = show(Display::view);
    EXPECT_TRUE(same_pixels(part(fitted, {0, 20, 160, 60}), left));
    EXPECT_EQ(fitted(80, 19), kBlack);
    settings.display.framing = Framing::crop;
    settings.display.size = {60, 60};
    EXPECT_TRUE(same_pixels(show(Display::view), part(left, {50, 0, 60, 60})));
    settings.display.size = {160, 20};
    EXPECT_TRUE(same_pixels(show(Display::view), part(left, {0, 20, 160, 20})));
}

TEST_P(Displays, AutomaticDepthSpendsTheBudgetEvenlyAboutTheScreen) {
    const CardScene card(device);
    SceneRenderer renderer(device);
    settings.display = {.kind = Display::side_by_side,
                        .size = {},
                        .pan = {},
                        .auto_depth = AutoDepth::on,
                        .depth_budget = 5,
                        .overrides = {}};
    Scene scene = card.scene();
    scene.depth_extent = {CardScene::kWall, CardScene::kCard};
    const Image<Rgba> pair = pixels_of(renderer.draw(scene, settings));
    // 5 % of 160 is 8 pixels: the card stands 4 before the screen, and the wall 4 behind it.
    EXPECT_TRUE(same_pixels(part(pair, {70, 20, 20, 20}), part(pair, {160 + 66, 20, 20, 20})));
    EXPECT_TRUE(same_pixels(part(pair, {20, 0, 20, 10}), part(pair, {160 + 24, 0, 20, 10})));
}

TEST_P(Displays, TheTestCardTellsTheViewsApart) {
    settings.display.test_card = true;
    const Image<Rgba> pair = show(Display::side_by_side);
    const Rgba white = {255, 255, 255, 255};
    EXPECT_EQ(pair(80, 25), white);  // The stem of the 1, where the 2 is open.
    EXPECT_NE(pair(160 + 80, 25), white);
    EXPECT_NE(pair(5, 5), pair(160 + 5, 5));
}

}  // namespace
}  // namespace midview
