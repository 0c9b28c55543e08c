#include "tests/support/devices.hpp"
#include "tests/support/images.hpp"
#include "tests/tools/stitch/sweep.hpp"
#include "tools/stitch/blender.hpp"
#include "tools/stitch/exposure.hpp"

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

TEST_P(Exposure, GainsUndoTheCamerasDespiteAMovingObject) {
    const TestCamera sweep[] = {{}, {.pan = 20}, {.pan = 40}};
    const Gain cameras[] = {{1, 1, 1}, {1.25f, 1.25f, 1.2f}, {0.8f, 0.8f, 1 / 1.2f}};
    Bundle bundle{{}, {{0, 1}, {1, 2}}};
    std::vector<Photo> photos(3);
    Image<Rgb> staging;
    for (int i = 0; i < 3; ++i) {
        const Image<Rgb> plain = sweep[i].photograph();
        const Image<Rgb> taken = make_image(plain.size(), [&](int x, int y) {
            const Rgb pixel = i == 1 && y < 30 ? Rgb{20, 20, 20} : plain(x, y);
            return without_alpha(reexposed({float(pixel.r), float(pixel.g), float(pixel.b)}, cameras[i]));
        });
        photos[i].load(device, taken, staging);
        device.synchronize();
        photos[i].intrinsics = sweep[i].intrinsics();
        bundle.cameras.push_back({photos[i].intrinsics, sweep[i].direction_to_ray()});
    }
    Readback<BlockSums> block_sums;
    const std::vector<Gain> gains = match_exposures(device, photos, bundle, block_sums);
    for (int i = 0; i < 9; ++i) EXPECT_NEAR(gains[i / 3][i % 3] * cameras[i / 3][i % 3], 1, 0.005);
}

constexpr Size kSize{301, 67};

/// Returns a picture that is transparent outside the columns from `left` up to `right`.
template <class Pixel>
Image<Rgba> strip(int left, int right, Pixel pixel) {
    return make_image(kSize, [&](int x, int y) { return x >= left && x < right ? pixel(x, y) : Rgba{}; });
}

auto flat(Grey level) {
    return [level](int, int) { return Rgba{level, level, level, 255}; };
}

class Blending : public OnEachDevice {
protected:
    Image<Rgba> join(const Image<Rgba>& base, const Image<Rgba>& added) const {
        Image<Rgba> panorama = to_device(device, base.view());
        const Image<Rgba> layer = to_device(device, added.view());
        SeamFinder seams(device);
        Image<float> weights;
        Blender blender(device);
        blender.blend(layer, seams.find(panorama, layer, 4, weights), 5, panorama);
        return to_host(device, panorama.view());
    }
};
ON_EACH_DEVICE(Blending);

TEST_P(Blending, PicturesThatAgreeComeThroughUnchanged) {
    const auto texture = [](int x, int y) { return colour_texture(x, y); };
    EXPECT_TRUE(same_pixels(join(strip(3, 170, texture), strip(130, 290, texture)), strip(3, 290, texture)));
}

TEST_P(Blending, AStepSpreadsFarBeyondANarrowOverlap) {
    const Image<Rgba> result = join(strip(0, 156, flat(100)), strip(144, 301, flat(140)));
    for (const int y : {0, 33, 66}) {
        EXPECT_EQ(result(150 - Blender::reach(5), y).g, 100);
        EXPECT_EQ(result(150 + Blender::reach(5), y).g, 140);
        for (int x = 1; x < kSize.width; ++x) ASSERT_LE(std::abs(result(x, y).g - result(x - 1, y).g), 1) << x;
    }
}

TEST_P(Blending, TheSeamAvoidsDifferences) {
    const auto things = [](int x, int y) {
        const bool upper = x >= 80 && x < 190 && y < 20, lower = x >= 110 && x < 220 && y >= 47;
        return upper || lower ? Rgba{250, 0, 0, 255} : flat(100)(x, y);
    };
    const Image<Rgba> result = join(strip(0, 215, things), strip(85, 301, flat(100)));
    EXPECT_TRUE(
        same_pixels(result, strip(0, 301, [&](int x, int y) { return y < 20 ? things(x, y) : flat(100)(x, y); })));
}

}  // namespace
}  // namespace midview::stitching
