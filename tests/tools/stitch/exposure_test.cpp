#include "tools/stitch/exposure.hpp"

#include "tests/support/devices.hpp"
#include "tests/tools/stitch/sweep.hpp"

namespace midview::stitching {
namespace {

TEST(ToneCurve, IsTheGainInTheShadowsAndKeepsWhite) {
    for (const float gain : {0.25f, 0.8f, 1.0f, 1.3f, 4.0f}) {
        const ToneCurve curve(gain);
        EXPECT_EQ(curve(-9), 0);
        EXPECT_EQ(curve(40), std::lround(40 * gain));
        EXPECT_EQ(curve(255), 255);
        EXPECT_EQ(curve(290), 255);
        for (int level = 1; level < 256; ++level) ASSERT_GE(curve(float(level)), curve(float(level - 1)));
    }
}

using Exposure = OnEachDevice;
ON_EACH_DEVICE(Exposure);

TEST_P(Exposure, GainsUndoTheCamerasDespiteWhatMoved) {
    const Take takes[] = {{}, {.pan = 20}, {.pan = 40}};
    const Gain cameras[] = {{1, 1, 1}, {1.25f, 1.25f, 1.2f}, {0.8f, 0.8f, 1 / 1.2f}};
    Bundle bundle{{}, {{0, 1}, {1, 2}}};
    std::vector<Shot> shots(3);
    Image<Rgb> staging;
    for (int i = 0; i < 3; ++i) {
        const Image<Rgb> plain = takes[i].photograph();
        const Image<Rgb> taken = make_image(plain.size(), [&](int x, int y) {
            const Rgb pixel = i == 1 && y < 30 ? Rgb{20, 20, 20} : plain(x, y);
            return without_alpha(reexposed({float(pixel.r), float(pixel.g), float(pixel.b)}, cameras[i]));
        });
        shots[i].load(device, taken, staging);
        device.synchronize();
        shots[i].optics = takes[i].optics();
        bundle.cameras.push_back({shots[i].optics, takes[i].ray_of_direction()});
    }
    Readback<BlockSums> room;
    const std::vector<Gain> gains = match_exposures(device, shots, bundle, room);
    for (int i = 0; i < 9; ++i) EXPECT_NEAR(gains[i / 3][i % 3] * cameras[i / 3][i % 3], 1, 0.005);
}

}  // namespace
}  // namespace midview::stitching
