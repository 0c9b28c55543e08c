#include "tests/render/scenes.hpp"
#include "tests/support/devices.hpp"

namespace midview {
namespace {

/// The card scene with maps in which the card is `grown` pixels too large on every side, or too small.
Image<Rgba> drawn_with_card_grown(const Device& on, int grown, Synthesis effort) {
    const CardScene card(on);
    const auto map = [&](float eye) {
        return shared_on(on, make_image({160, 60}, [&](int x, int y) {
                             int nearest = 0, farthest = 99;
                             for (const auto& [dx, dy] : {std::pair(-1, 0), {1, 0}, {0, -1}, {0, 1}, {0, 0}}) {
                                 const int disparity = card.disparity_at(eye, x + dx * grown, y + dy * grown);
                                 nearest = std::max(nearest, disparity);
                                 farthest = std::min(farthest, disparity);
                             }
                             return Disparity((grown > 0 ? nearest : farthest) * kSubpixels);
                         }));
    };
    Scene scene = card.scene();
    scene.set_maps(map(0), map(1));
    RenderSettings settings;
    settings.synthesis = effort;
    return drawn(on, scene, settings);
}

/// `green(x)` is the wall's level at a column of the left eye.
Image<Rgba> red_card_seen_from(const Device& on, float position, Grey (*green)(int)) {
    const CardScene card(on);
    const auto eye = [&](int right) {
        const auto colour = [&](int x, int y) {
            if (card.disparity_at(float(right), x, y) == CardScene::kCard) return Rgba{255, 0, 0, 255};
            return Rgba{0, green(x + right * CardScene::kWall), 99, 255};
        };
        return shared_on(on, make_image({160, 60}, colour));
    };
    Scene scene = card.scene();
    scene.set_eyes(eye(0), eye(1));
    RenderSettings settings;
    settings.position = position;
    return drawn(on, scene, settings);
}

using Planning = OnEachDevice;
ON_EACH_DEVICE(Planning);

TEST_P(Planning, ColoursPutRightAnEdgeThatTheMapsMisplace) {
    const Image<Rgba> truth = CardScene(Device::cpu()).truth(0.5f);
    for (int grown : {-2, 2}) {
        for (Synthesis effort : {Synthesis::careful, Synthesis::thorough}) {
            EXPECT_GT(psnr(drawn_with_card_grown(device, grown, effort), truth), 33) << grown;
        }
    }
}

TEST_P(Planning, BeyondTheEyesDisocclusionsGetTheBackgroundsTexture) {
    const CardScene card(device);
    for (float position : {-1.0f, 2.0f}) {
        const Image<Rgba> view = red_card_seen_from(device, position, [](int x) { return Grey(x % 8 * 12); });
        for (int x = 1; x < 159; ++x) {
            const bool on_card = card.disparity_at(position, x, 30) == CardScene::kCard;
            EXPECT_NEAR(view(x, 30).r, on_card ? 255 : 0, 30) << x << " at " << position;
            const bool streak = !on_card && view(x - 1, 30) == view(x, 30) && view(x + 1, 30) == view(x, 30);
            EXPECT_FALSE(streak) << x << " at " << position;
        }
    }
}

TEST_P(Planning, AThingBesideADisocclusionIsNotDoubled) {
    // The card starts at column 64, and seen from the left it uncovers 16 columns beside this stripe.
    const auto stripe = [](int x) { return Grey(x >= 52 && x < 56 ? 255 : 0); };
    const Image<Rgba> view = red_card_seen_from(device, -1, stripe);
    for (int x = 0; x < 160; ++x) EXPECT_EQ(view(x, 30).g, stripe(x - CardScene::kWall)) << x;
}

TEST(Plans, OfCudaAgreeWithTheCpus) {
    SKIP_WITHOUT_CUDA();
    for (Synthesis effort : {Synthesis::quick, Synthesis::careful, Synthesis::thorough}) {
        EXPECT_GT(
            psnr(drawn_with_card_grown(Device::cuda(), 3, effort), drawn_with_card_grown(Device::cpu(), 3, effort)),
            60);
    }
}

}  // namespace
}  // namespace midview
