#include "tools/stitch/blender.hpp"

#include "tests/support/devices.hpp"
#include "tests/support/images.hpp"

namespace midview::stitching {
namespace {

constexpr Size kSize{301, 67};

/// The columns from `left` up to `right` of a picture.
template <class Pixel>
Image<Rgba> strip(int left, int right, Pixel pixel) {
    return make_image(kSize, [&](int x, int y) { return x >= left && x < right ? pixel(x, y) : Rgba{}; });
}

auto flat(Grey level) {
    return [level](int, int) { return Rgba{level, level, level, 255}; };
}

class Blending : public OnEachDevice {
protected:
    Image<Rgba> join(const Image<Rgba>& old, const Image<Rgba>& fresh) const {
        Image<Rgba> panorama = to_device(device, old.view());
        const Image<Rgba> layer = to_device(device, fresh.view());
        SeamFinder seams(device);
        Blender blender(device);
        blender.blend(layer, seams.find(panorama, layer, 4), 5, panorama);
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

TEST_P(Blending, TheSeamWindsRoundWhatDiffers) {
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
