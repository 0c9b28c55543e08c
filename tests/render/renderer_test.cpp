#include <array>

#include "core/error.hpp"
#include "tests/render/scenes.hpp"
#include "tests/support/devices.hpp"

namespace midview {
namespace {

constexpr std::array kEfforts = {Synthesis::quick, Synthesis::careful, Synthesis::thorough, Synthesis::learned};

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
        const SharedImage<Disparity> map = shared_on(device, make_image(size, wild));
        Scene planned = card.scene();
        Scene classic = card.classic_scene();
        planned.set_maps(map, map);
        classic.view_disparity = map;
        for (RendererKind kind : {RendererKind::gl, RendererKind::automatic}) {
            SceneRenderer renderer(device);
            RenderSettings settings;
            settings.renderer = kind;
            for (float position : {-1.0f, 0.0f, 0.4f, 1.0f, 2.0f}) {
                settings.position = position;
                for (const auto& [scene, synthesis] : {std::pair(planned, Synthesis::thorough),
                                                       {planned, Synthesis::learned},
                                                       {classic, Synthesis::quick}}) {
                    settings.synthesis = synthesis;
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
        SceneRenderer renderer(device);
        RenderSettings settings;
        settings.renderer = kind;
        settings.position = 1.7f;
        const Image<Rgba> bare = pixels_of(renderer.draw(card.scene(), settings));
        for (const Rect content : {Rect{3, 11, 160, 60}, Rect{20, 0, 160, 60}}) {
            Scene scene = card.scene();
            scene.size = {180, 80};
            scene.content = content;
            const Image<Rgba> expected = make_image(scene.size, [&](int x, int y) {
                const bool inside = bare.view().contains(x - content.x, y - content.y);
                return inside ? bare(x - content.x, y - content.y) : Rgba{0, 0, 0, 255};
            });
            EXPECT_TRUE(same_pixels(pixels_of(renderer.draw(scene, settings)), expected));
        }
    }
}

TEST_P(Rendering, AMovedViewpointReusesTheEyesAndANewRevisionDoesNot) {
    const CardScene card(device);
    SceneRenderer renderer(device);
    RenderSettings settings;
    settings.renderer = RendererKind::gl;
    Scene scene = card.scene();
    renderer.draw(scene, settings);
    const std::size_t memory = MemoryClaim::total(Memory::gpu);

    // No stage ever overwrites a shared image. Doing so here shows that the renderer has not read it again.
    const StereoPair eyes = scene.pair();
    copy(device, eyes.right, ImageView<Rgba>{const_cast<Rgba*>(eyes.left.data), 160, 60, 160});
    settings.position = 0;
    EXPECT_TRUE(same_pixels(pixels_of(renderer.draw(scene, settings)), card.truth(0)));
    scene.set_eyes(scene.views[0].colour.crop(scene.content), scene.views[1].colour);
    EXPECT_TRUE(same_pixels(pixels_of(renderer.draw(scene, settings)), card.truth(1)));
    EXPECT_EQ(MemoryClaim::total(Memory::gpu), memory);
}

TEST_P(Rendering, OneRendererTakesEveryDisplayAtTinyAndLopsidedSizes) {
    for (RendererKind kind : {RendererKind::gl, RendererKind::automatic}) {
        SceneRenderer renderer(device);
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

TEST_P(Rendering, DoublingKeepsThePixelsAndFindsFineDetailBetweenThem) {
    const auto wave = [](double x) { return 128 + 100 * std::sin(1.5 * x); };  // A line would lose 27 levels of it.
    for (int width : {1, 5, 8, 9, 97}) {
        const Image<Rgba> eye = make_image({width, 3}, [&](int x, int) {
            return Rgba{7, Grey(std::lround(wave(x))), 255, 255};
        });
        Image<Rgba> doubled(device, {2 * width, 3});
        double_width(device, to_device(device, eye.view()), doubled);
        const Image<Rgba> result = to_host(device, doubled.view());
        for (int x = 0; x < width; ++x) {
            const Rgba between = result(2 * x + 1, 2);
            EXPECT_EQ(result(2 * x, 2), eye(x, 2));
            EXPECT_EQ(between, (Rgba{7, between.g, 255, 255}));
            if (x < 3 || x >= width - 4) continue;
            EXPECT_NEAR(between.g, wave(x + 0.5), 2.5);
        }
    }
}

TEST(Sweep, SwingsFromEyeToEye) {
    RenderSettings settings;
    EXPECT_EQ(drawn_viewpoint(settings, 1).x, 0.5f);
    settings.sweep = true;
    EXPECT_FLOAT_EQ(drawn_viewpoint(settings, settings.sweep_period / 4).x, 1);
    EXPECT_NEAR(drawn_viewpoint(settings, settings.sweep_period * 3 / 4).x, 0, 1e-6);
}

}  // namespace
}  // namespace midview
