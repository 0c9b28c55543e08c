#include "tests/render/scenes.hpp"
#include "tests/support/devices.hpp"

namespace midview {
namespace {

/// The card scene with maps in which the card is `grown` pixels too large on every side, or too small.
Image<Rgba> drawn_with_card_grown(const Device& on, int grown, Synthesis effort) {
    const CardScene card(on);
    const auto map = [&](float eye) {
        return to_device(on, make_image({160, 60}, [&](int x, int y) {
                                 int nearest = 0, farthest = 99;
                                 for (const auto& [dx, dy] : {std::pair(-1, 0), {1, 0}, {0, -1}, {0, 1}, {0, 0}}) {
                                     const int disparity = card.disparity_at(eye, x + dx * grown, y + dy * grown);
                                     nearest = std::max(nearest, disparity);
                                     farthest = std::min(farthest, disparity);
                                 }
                                 return Disparity((grown > 0 ? nearest : farthest) * kSubpixels);
                             }).view());
    };
    const Image<Disparity> left = map(0), right = map(1);
    Scene scene = card.scene();
    scene.disparity = {left, right, {}};
    RenderSettings settings;
    settings.synthesis = effort;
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

TEST_P(Planning, BeyondTheEyesHolesGetTheBackgroundsTexture) {
    // A red card on a wall whose green changes from each column to the next.
    const CardScene card(device);
    const auto eye = [&](float position) {
        return to_device(device, make_image({160, 60}, [&](int x, int y) {
                                     const bool on_card = card.disparity_at(position, x, y) == CardScene::kCard;
                                     return on_card ? Rgba{255, 0, 0, 255}
                                                    : Rgba{0, Grey((x + int(position) * CardScene::kWall) % 8 * 32), 99,
                                                           255};
                                 }).view());
    };
    const Image<Rgba> left = eye(0), right = eye(1);
    Scene scene = card.scene();
    scene.pair = {left, right};
    for (float position : {-1.0f, 2.0f}) {
        RenderSettings settings;
        settings.position = position;
        const Image<Rgba> view = drawn(device, scene, settings);
        for (int x = 1; x < 159; ++x) {
            const bool on_card = card.disparity_at(position, x, 30) == CardScene::kCard;
            EXPECT_NEAR(view(x, 30).r, on_card ? 255 : 0, 30) << x << " at " << position;
            const bool streak = !on_card && view(x - 1, 30) == view(x, 30) && view(x + 1, 30) == view(x, 30);
            EXPECT_FALSE(streak) << x << " at " << position;
        }
    }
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
