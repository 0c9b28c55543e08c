#include <array>

#include "tests/render/scenes.hpp"
#include "tests/support/devices.hpp"

namespace midview {
namespace {

constexpr std::array kEfforts = {Synthesis::quick, Synthesis::careful, Synthesis::thorough};

using Rendering = OnEachDevice;
ON_EACH_DEVICE(Rendering);

TEST_P(Rendering, KnownDepthGivesTheTrueViews) {
    const CardScene card(device);
    RenderSettings settings;
    EXPECT_GT(psnr(drawn(device, card.classic_scene(), settings), card.truth(0.5f)), 26);
    for (Synthesis effort : kEfforts) {
        for (float position : {0.25f, 0.5f, 0.75f}) {
            settings.synthesis = effort;
            settings.position = position;
            EXPECT_GT(psnr(drawn(device, card.scene(), settings), card.truth(position)), 36) << position;
        }
    }
}

TEST_P(Rendering, TheEyesComeBackExactlyWhateverTheMapsSay) {
    for (Size size : {Size{1, 1}, Size{2, 9}, Size{97, 61}}) {
        const CardScene card(device, size);
        const auto wild = [](int x, int y) {
            return Disparity(x % 13 == 5 ? kUnknownDisparity : (grey_texture(9 * x, 7 * y) - 128) * 250);
        };
        const Image<Disparity> map = to_device(device, make_image(size, wild).view());
        Scene planned = card.scene();
        Scene classic = card.classic_scene();
        planned.disparity.left = planned.disparity.right = classic.view_disparity = map;
        for (RendererKind kind : {RendererKind::gl, RendererKind::automatic}) {
            Renderer renderer(device);
            RenderSettings settings;
            settings.renderer = kind;
            settings.synthesis = Synthesis::thorough;
            for (float position : {-1.0f, 0.0f, 0.4f, 1.0f, 2.0f}) {
                settings.position = position;
                for (const Scene& scene : {planned, classic}) {
                    const Image<Rgba> view = pixels_of(renderer.draw(scene, settings));
                    if (position != 0 && position != 1) continue;
                    EXPECT_TRUE(same_pixels(view, card.truth(position)));
                }
            }
        }
    }
}

TEST_P(Rendering, BarsStayBlackAndStraightWhenTheyChange) {
    const CardScene card(device);
    for (RendererKind kind : {RendererKind::gl, RendererKind::automatic}) {
        Renderer renderer(device);
        RenderSettings settings;
        settings.renderer = kind;
        settings.position = 1.7f;
        const Image<Rgba> bare = pixels_of(renderer.draw(card.scene(), settings));
        for (const Rect content : {Rect{3, 11, 160, 60}, Rect{20, 0, 160, 60}}) {
            Scene scene = card.scene();
            scene.frame = {180, 80};
            scene.content = content;
            const Image<Rgba> expected = make_image(scene.frame, [&](int x, int y) {
                const bool inside = bare.view().contains(x - content.x, y - content.y);
                return inside ? bare(x - content.x, y - content.y) : Rgba{0, 0, 0, 255};
            });
            EXPECT_TRUE(same_pixels(pixels_of(renderer.draw(scene, settings)), expected));
        }
    }
}

TEST_P(Rendering, AMovedViewpointReusesTheEyesAndANewRevisionDoesNot) {
    const CardScene card(device);
    Renderer renderer(device);
    RenderSettings settings;
    settings.renderer = RendererKind::gl;
    Scene scene = card.scene();
    scene.revision = 1;
    renderer.draw(scene, settings);
    const std::size_t memory = MemoryClaim::total(Memory::gpu);

    std::swap(scene.pair.left, scene.pair.right);
    settings.position = 0;
    EXPECT_TRUE(same_pixels(pixels_of(renderer.draw(scene, settings)), card.truth(0)));
    ++scene.revision;
    EXPECT_TRUE(same_pixels(pixels_of(renderer.draw(scene, settings)), card.truth(1)));
    EXPECT_EQ(MemoryClaim::total(Memory::gpu), memory);
}

TEST_P(Rendering, OneRendererTakesEveryDisplayAtTinyAndLopsidedSizes) {
    for (RendererKind kind : {RendererKind::gl, RendererKind::automatic}) {
        Renderer renderer(device);
        RenderSettings settings;
        settings.renderer = kind;
        settings.position = 1.5f;
        settings.display.overrides.quilt_size = {17, 6};
        for (Size size : {Size{1, 1}, Size{300, 1}, Size{1, 300}, Size{3, 2}}) {
            const CardScene card(device, size);
            for (int display = 0; display <= int(Display::lenticular); ++display) {
                settings.display.kind = Display(display);
                settings.display.size = settings.display.kind == Display::lenticular ? Size{5, 7} : Size{};
                RenderSettings afresh = settings;
                afresh.renderer = RendererKind::cpu;
                EXPECT_GT(psnr(pixels_of(renderer.draw(card.scene(), settings)), drawn(device, card.scene(), afresh)),
                          45)
                    << "display " << display << " of " << size.width << 'x' << size.height;
            }
        }
    }
}

TEST(Sweep, SwingsFromEyeToEye) {
    RenderSettings settings;
    EXPECT_EQ(drawn_position(settings, 1), 0.5f);
    settings.sweep = true;
    EXPECT_FLOAT_EQ(drawn_position(settings, settings.sweep_period / 4), 1);
    EXPECT_NEAR(drawn_position(settings, settings.sweep_period * 3 / 4), 0, 1e-6);
}

}  // namespace
}  // namespace midview
