#include <algorithm>
#include <cmath>

#include "tests/api/footage.hpp"

namespace midview {
namespace {

using Shot = Engine::Shot;

class Library : public OnEachDevice {};
ON_EACH_DEVICE(Library);

TEST_P(Library, DrawsManyViewsOfOneFrame) {
    Engine engine = quiet_engine(device);
    EXPECT_EQ(engine.cuda_device(), device.info().index);
    submit_footage(engine);
    for (const float position : {0.25f, 0.75f}) {
        engine.set("position", position);
        const Image<Rgb> truth = true_view(position);
        EXPECT_GT(psnr(view_of(engine), truth), psnr(true_view(0.5f), truth) + 5);
    }
    engine.set("display", "sbs");
    EXPECT_EQ(view_of(engine).size(), (Size{2 * kFootage.width, kFootage.height}));
}

TEST_P(Library, GivesEachEyesDisparityInPixels) {
    Engine engine = quiet_engine(device);
    submit_footage(engine);
    const auto agreement = [&](Engine::Eye eye, float position) {
        Image<Disparity> truth(kFootage);
        footage().draw_disparity(0, {position}, truth);
        const Image<float> map = disparity_of(engine, eye);
        double close = 0;
        for (std::size_t at = 0; at < kFootage.area(); ++at) {
            close += std::abs(map.data()[at] - float(truth.data()[at]) / kSubpixels) <= 1;
        }
        return close / double(kFootage.area());
    };
    EXPECT_GT(agreement(Engine::Eye::left, 0), std::max(agreement(Engine::Eye::right, 0), 0.75));
    EXPECT_GT(agreement(Engine::Eye::right, 1), std::max(agreement(Engine::Eye::left, 1), 0.75));
}

TEST_P(Library, KnowsNoDisparityOnBlackBars) {
    Engine engine = quiet_engine(device);
    engine.set("bars", "10:6:4:0");
    submit_footage(engine);
    const Image<float> map = disparity_of(engine);
    ASSERT_EQ(map.size(), kFootage);
    EXPECT_TRUE(std::isnan(map(50, 9)) && std::isnan(map(3, 50)) && std::isnan(map(50, kFootage.height - 6)));
    EXPECT_TRUE(std::isfinite(map(4, 10)) && std::isfinite(map(kFootage.width - 1, kFootage.height - 7)));
}

TEST_P(Library, SplitsAPackedImageAndSwapsItsEyes) {
    const Image<Rgb> left = true_view(0), right = true_view(1);
    const auto crossed = make_image({2 * kFootage.width, kFootage.height}, [&](int x, int y) {
        return x < kFootage.width ? right(x, y) : left(x - kFootage.width, y);
    });
    Engine engine = quiet_engine(device);
    submit_footage(engine);
    const Image<Rgb> expected = view_of(engine);

    EXPECT_TRUE(fails([&] { engine.submit_packed(input(crossed)); }, "layout"));
    engine.set("layout", "sbs");
    engine.set("swap-eyes", true);
    engine.submit_packed(input(crossed));
    EXPECT_TRUE(same_pixels(view_of(engine), expected));

    engine.set("layout", "half-sbs");
    engine.submit_packed(input(crossed));
    EXPECT_EQ(engine.eye_size().width, 2 * kFootage.width);
}

TEST_P(Library, CarriesAShotsPastButNotAcrossItsStart) {
    const auto second_map = [&](Shot shot) {
        Engine engine = quiet_engine(device);
        submit_footage(engine);
        disparity_of(engine);
        submit_footage(engine, 0.04, shot);
        return disparity_of(engine);
    };
    Engine fresh = quiet_engine(device);
    submit_footage(fresh, 0.04);
    const Image<float> alone = disparity_of(fresh), continued = second_map(Shot::continues);
    EXPECT_FALSE(same_pixels(continued, alone));
    EXPECT_TRUE(same_pixels(second_map(Shot::detect), continued));
    EXPECT_TRUE(same_pixels(second_map(Shot::starts), alone));
}

TEST_P(Library, FindsACutAndRemembersOneThatWasNeverRead) {
    const auto other = make_image(kFootage, [](int x, int y) { return without_alpha(colour_texture(x, y)); });
    Engine engine = quiet_engine(device);
    submit_footage(engine);
    const Image<float> alone = disparity_of(engine);
    for (const bool unread_start : {false, true}) {
        engine.submit(input(other), input(other));
        disparity_of(engine);
        if (unread_start) submit_footage(engine, 0, Shot::starts);
        submit_footage(engine, 0, unread_start ? Shot::continues : Shot::detect);
        EXPECT_TRUE(same_pixels(disparity_of(engine), alone));
    }
}

TEST_P(Library, RefusesAWrongFrameAndKeepsTheLastOne) {
    Engine engine = quiet_engine(device);
    EXPECT_TRUE(fails([&] { engine.view_size(); }, "submit"));
    submit_footage(engine);
    const Image<Rgb> before = view_of(engine);

    const InputImage good = input(before), huge{before.data(), 8193, 4}, empty{before.data(), 0, -1};
    EXPECT_TRUE(fails([&] { engine.submit(good, {before.data(), 5, 5}); }, "differ in size"));
    EXPECT_TRUE(fails([&] { engine.submit(huge, huge); }, "8192x8192"));
    EXPECT_TRUE(fails([&] { engine.submit(empty, empty); }, "0x-1"));
    EXPECT_TRUE(fails([&] { engine.submit(good, good, Shot::starts, NAN); }, "finite"));
    engine.set("layout", "tb");
    EXPECT_TRUE(fails([&] { engine.submit_packed(huge); }, "8192x8192"));
    EXPECT_TRUE(fails([&] { engine.submit_packed({before.data(), 4, 1}); }, "4x1"));
    EXPECT_TRUE(same_pixels(view_of(engine), before));
}

}  // namespace
}  // namespace midview
