#include "app/window/screen/blitter.hpp"

#include <gtest/gtest.h>

#include "core/gl/context.hpp"
#include "tests/support/images.hpp"

namespace midview {
namespace {

class Blit : public testing::Test {
protected:
    /// Returns the picture drawn at that scale into a target that it fills.
    Image<Rgb> drawn(const Image<Rgba>& picture, float scale) {
        const gl::Texture texture(picture.size(), gl::Format::rgba8);
        texture.upload(picture.data(), picture.width());
        Image<Rgb> pixels({int(float(picture.width()) * scale), int(float(picture.height()) * scale)});
        Offscreen target;
        target.bind(pixels.size());
        blitter_.draw({texture.name(), picture.size()}, {.scale = scale}, {0, 0, pixels.width(), pixels.height()});
        target.read(pixels);
        return pixels;
    }

private:
    std::shared_ptr<void> context_ = gl::hold_context(Device::cpu());
    Blitter blitter_;
};

Rgba grey(int level) {
    return {Grey(level), Grey(level), Grey(level), 255};
}

TEST_F(Blit, ShowsExactPixelsAtFullSizeAndWhenFarZoomedIn) {
    const Image<Rgba> picture = make_image({37, 11}, [](int x, int y) { return colour_texture(x, y); });
    for (const int scale : {1, 4}) {
        const auto expected = [&](int x, int y) { return without_alpha(picture(x / scale, y / scale)); };
        EXPECT_TRUE(same_pixels(drawn(picture, float(scale)), make_image({37 * scale, 11 * scale}, expected)));
    }
}

TEST_F(Blit, InterpolatesWhenALittleLarger) {
    const Image<Rgb> doubled = drawn(make_image({8, 2}, [](int x, int) { return grey(32 * x); }), 2);
    for (int x = 1; x < 15; ++x) EXPECT_NEAR(doubled(x, 1).g, 16 * x - 8, 1) << x;
}

TEST_F(Blit, AveragesWhenSmaller) {
    // A single tap would fall between the two dark columns of every four.
    const auto stripes = [](int x, int) { return grey(x % 4 == 0 || x % 4 == 3 ? 240 : 0); };
    const Image<Rgb> quarter = drawn(make_image({32, 8}, stripes), 0.25f);
    for (int x = 0; x < quarter.width(); ++x) EXPECT_NEAR(quarter(x, 1).g, 120, 20) << x;
}

}  // namespace
}  // namespace midview
