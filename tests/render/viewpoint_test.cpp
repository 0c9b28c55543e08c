#include "render/viewpoint.hpp"

#include <gmock/gmock.h>

#include "core/error.hpp"
#include "tests/render/scenes.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/files.hpp"

namespace midview {
namespace {

using testing::HasSubstr, testing::ThrowsMessage;

constexpr Synthesis kSynthesizers[] = {Synthesis::careful, Synthesis::learned};
constexpr Rgba kRed{255, 0, 0, 255};

RenderSettings seen_from(const Camera& camera, Synthesis synthesis) {
    RenderSettings settings;
    settings.set_viewpoint(camera);
    settings.synthesis = synthesis;
    return settings;
}

/// A red card at a disparity of 20 before a wall with no red at 4. In the left eye it covers 48x30 pixels from (64,
/// 15).
Scene red_card(const Device& device) {
    const CardScene card(device);
    const auto eye = [&](int right) {
        return shared_on(device, make_image({160, 60}, [&](int x, int y) {
                             if (card.disparity_at(float(right), x, y) == CardScene::kCard) return kRed;
                             return Rgba{0, Grey(100 + grey_texture(x + right * CardScene::kWall, y) / 4), 99, 255};
                         }));
    };
    Scene scene = card.scene();
    scene.set_eyes(eye(0), eye(1));
    scene.optics = {.focal = 200, .centre = {6, -3}, .infinity = -5, .knows_infinity = true};
    return scene;
}

struct Box {
    float left, top, right, bottom;
};

/// Projects the card as a pinhole at `camera` would, onto the plane of convergence. Lengths are in baselines.
Box projected_card(const Optics& optics, const Camera& camera, float convergence) {
    const float depth = optics.focal / (CardScene::kCard - optics.infinity);
    const float window = optics.focal / (convergence - optics.infinity);
    const auto project = [&](float pixel, float centre, float place) {
        const float point = (pixel - centre) * depth / optics.focal;
        const float on_window = place + (point - place) * (window - camera.z) / (depth - camera.z);
        return centre + on_window * optics.focal / window;
    };
    // The plane of convergence is shown where the middle view sees it.
    const auto column = [&](float x) { return project(x, 80 + optics.centre.x, camera.x) - convergence / 2; };
    const auto row = [&](float y) { return project(y, 30 + optics.centre.y, camera.y); };
    return {column(64), row(15), column(112), row(45)};
}

/// Checks that the box is red with no crack, and that hardly any red lies outside it. Its outline is not examined.
testing::AssertionResult shows_card_in(ImageView<const Rgba> view, Box box) {
    constexpr float kOutline = 2;
    constexpr int kMostStrays = 40;  // Inpainting may take a corner of the card for background.
    int cracks = 0, strays = 0;
    for (int y = 0; y < view.height; ++y) {
        for (int x = 0; x < view.width; ++x) {
            const float u = float(x) + 0.5f, v = float(y) + 0.5f;
            const float inside = std::min({u - box.left, box.right - u, v - box.top, box.bottom - v});
            cracks += inside > kOutline && view(x, y).r < 215;
            strays += inside < -kOutline && view(x, y).r > 100;
        }
    }
    return testing::AssertionResult(cracks == 0 && strays <= kMostStrays)
           << cracks << " cracks, " << strays << " strays";
}

using Viewpoints = OnEachDevice;
ON_EACH_DEVICE(Viewpoints);

// Every red pixel in its place also means that the card has no cracks, and that disocclusions show the wall.
TEST_P(Viewpoints, ShowTheSceneAsAPinholeWouldThroughTheWindow) {
    const Scene scene = red_card(device);
    SceneRenderer renderer(device);
    for (const Camera camera :
         {Camera{0.5f, 0.6f, 0}, {0, -0.5f, 0}, {0.5f, 0, 3}, {0.3f, 0, -2}, {1.4f, 0.3f, 1.5f}}) {
        for (Synthesis synthesis : kSynthesizers) {
            for (float convergence : {0.0f, 12.0f}) {
                RenderSettings settings = seen_from(camera, synthesis);
                settings.display.convergence = convergence;
                const Image<Rgba> view = pixels_of(renderer.draw(scene, settings));
                EXPECT_TRUE(shows_card_in(view, projected_card(scene.optics, camera, convergence)))
                    << viewpoint_text(camera) << ", synthesis " << int(synthesis) << ", convergence " << convergence;
            }
        }
    }
}

TEST_P(Viewpoints, KeepTheirGeometryInSqueezedViewsAndBetweenBars) {
    Scene scene = red_card(device);
    scene.size = {160, 100};
    scene.content = {0, 40, 160, 60};
    const Optics of_content = scene.optics;
    scene.optics.centre.y += 20;
    const Camera camera{0.5f, 0.4f, 1};
    for (Synthesis synthesis : kSynthesizers) {
        RenderSettings settings = seen_from(camera, synthesis);
        settings.display.kind = Display::half_side_by_side;
        const Image<Rgba> both = drawn(device, scene, settings);
        for (int eye : {0, 1}) {
            const Box box = projected_card(of_content, {float(eye), camera.y, camera.z}, 0);
            const Box squeezed{box.left / 2, box.top, box.right / 2, box.bottom};
            EXPECT_TRUE(shows_card_in(both.view().crop({80 * eye, 40, 80, 60}), squeezed)) << int(synthesis);
        }
    }
}

TEST_P(Viewpoints, MatchTheDemosTrueViews) {
    const DemoScene demo({320, 180}, {0, 24});
    Scene scene{demo_eyes(demo, 1).frame_on(device), {}};
    const auto true_map = [&](float eye) {
        Image<Disparity> map(demo.size());
        demo.draw_disparity(1, {eye}, map);
        return shared_on(device, map);
    };
    scene.set_maps(true_map(0), true_map(1));
    scene.range = demo.range();
    scene.optics = demo.optics();
    for (const Camera camera : {Camera{0.5f, -0.4f, 0}, {0.5f, 0.3f, 0.5f}, {0.2f, 0, 2}}) {
        Image<Rgb> view(demo.size());
        demo.draw(1, camera, view);
        const Image<Rgba> truth = make_image(demo.size(), [&](int x, int y) { return opaque(view(x, y)); });
        for (Synthesis synthesis : kSynthesizers) {
            EXPECT_GT(psnr(drawn(device, scene, seen_from(camera, synthesis)), truth), 26) << viewpoint_text(camera);
            EXPECT_LT(psnr(drawn(device, scene, seen_from({camera.x}, synthesis)), truth), 21);
        }
    }
}

TEST_P(Viewpoints, GiveEveryRendererAndDisplayTheSamePicture) {
    const Scene scene = red_card(device);
    for (Synthesis synthesis : kSynthesizers) {
        SceneRenderer renderer(device);
        RenderSettings settings = seen_from({0.7f, -0.4f, 1}, synthesis);
        settings.display.overrides.quilt_size = {160, 90};
        settings.display.auto_depth = AutoDepth::off;
        for (Display display : {Display::view, Display::anaglyph, Display::rgbd, Display::quilt}) {
            settings.display.kind = display;
            settings.renderer = RendererKind::cpu;
            const Image<Rgba> expected = drawn(Device::cpu(), red_card(Device::cpu()), settings);
            for (RendererKind kind : {RendererKind::gl, RendererKind::automatic}) {
                settings.renderer = kind;
                EXPECT_GT(psnr(pixels_of(renderer.draw(scene, settings)), expected), 45) << int(display);
            }
        }
    }
}

TEST_P(Viewpoints, AtTheLimitsAreDrawnAtAnySize) {
    for (Synthesis synthesis : kSynthesizers) {
        SceneRenderer renderer(device);
        for (const Size size : {Size{1, 1}, {2, 70}, {97, 3}, {40, 40}}) {
            for (const Camera camera : {Camera{-1, 1.5f, 10}, {2, -1.5f, -2}, {0.5f, 0, 10}}) {
                Scene scene = CardScene(device, size).scene();
                const Eyes grey = blank_eyes(size, 90);
                scene.set_eyes(shared_on(device, grey.left), shared_on(device, grey.right));
                scene.optics.focal = 30;  // The camera passes through the card and the wall.
                EXPECT_GT(psnr(pixels_of(renderer.draw(scene, seen_from(camera, synthesis))), grey.left), 25);
            }
        }
    }
}

TEST(Viewpoint, IsParsedAsPeopleTypeIt) {
    EXPECT_EQ(parse_viewpoint("0.5,-0.25,1"), (Camera{0.5f, -0.25f, 1}));
    EXPECT_EQ(parse_viewpoint("(0.5, .25)"), (Camera{0.5f, 0.25f, 0}));
    EXPECT_THAT([] { parse_viewpoint("0,5,0,3,0"); }, ThrowsMessage<UsageError>(HasSubstr("points for decimals")));
    EXPECT_THAT([] { parse_viewpoint("0.5,9,0"); }, ThrowsMessage<UsageError>(HasSubstr("1.5 for Y")));
    EXPECT_THROW(parse_viewpoint("0.5,0,nan"), UsageError);
}

TEST(SweepPaths, SwingCircleAndDollyGoAboutTheViewpoint) {
    const Camera rest{0.5f, 0.25f, 1};
    const auto at = [&](const char* name, double time) { return SweepPath(name).at(time, rest, 4, 1); };
    EXPECT_EQ(at("swing", 1), (Camera{1, 0.25f, 1}));
    EXPECT_EQ(at("circle", 0), (Camera{0.5f, -0.25f, 1}));
    EXPECT_EQ(at("circle", 1), (Camera{1, 0.25f, 1}));
    EXPECT_EQ(at("dolly", 0), rest);
    EXPECT_EQ(at("dolly", 2), (Camera{0.5f, 0.25f, 3}));
}

TEST(KeyFrames, ReadTheSameHoweverTheyWereSaved) {
    const std::vector<SweepPath::KeyFrame> expected{{0, {0.5f, 0, 0}}, {1.5, {1, -0.25f, 0}}};
    for (const char* text :
         {"time,x,y,z\n0,0.5,0,0\n1.5,1,-0.25,0\n", "0,0.5,0\r1.5,1,-0.25",
          "\xef\xbb\xbf# a path\r\n\r\n Time (s) ; Y ; X ;\r\n0;0;0,5;\r\n;;;\r\n\"1,5\";-0,25;1;\r\n",
          "sep=;\nA path;;\ntime;x;y\n0;0,5;0\n1,5;1;\u22120,25\n",
          ",x,y,Time\n,baselines,baselines,(S)\n,0.5,0,0\n,1,-0.25,1.5\n",
          "t\tx\ty\tnote\n0\t0.5\t0\tstart\n1.5\t1\t-0.25\t\n"}) {
        EXPECT_EQ(parse_key_frames(text), expected) << text;
    }
}

TEST(KeyFrames, NameTheLineOfAFault) {
    for (const auto& [text, cause] : {std::pair("0,0\n0,1\n", "line 2: its time is not after"),
                                      {"time,x\n0,0\n1,3\n", "line 3: x is \"3\""},
                                      {"time,x,y\n0,0,0\n1,1\n", "line 3: y is missing"},
                                      {"time,x\n0,0,5\n", "decimal commas"},
                                      {"time,y\n", "no column is named x"},
                                      {"frame,x\n", "no column is named time"},
                                      {"time (ms),x\n", "must be in seconds"},
                                      {"time,x\nms,\n0,0\n500,1\n", "line 2: time is \"ms\""},
                                      {"0,0\n#REF!,1\n2,1\n", "line 2: time is"},
                                      {"time x\n0 0\n1 1\n", "line 2: time is"},
                                      {"0,0.5\n", "two or more"}}) {
        EXPECT_THAT([text = text] { parse_key_frames(text); }, ThrowsMessage<UsageError>(HasSubstr(cause)));
    }
    EXPECT_THAT([] { SweepPath("circel"); }, ThrowsMessage<UsageError>(HasSubstr("expected swing, circle, dolly")));
}

TEST(KeyFrames, AreMetSmoothlyWithoutOvershootAndRepeat) {
    const ScratchFolder folder;
    write_file(folder / "path.csv", "0,0\n1,0.2\n2,1\n4,1\n");
    const SweepPath path(folder / "path.csv");
    const auto x_at = [&](double time) { return path.at(time, {}, 1, 1).x; };
    EXPECT_EQ(x_at(1), 0.2f);
    EXPECT_NEAR(x_at(1.01) - x_at(1), x_at(1) - x_at(0.99), 3e-4);
    EXPECT_EQ(x_at(2.3), 1);
    EXPECT_EQ(x_at(4), 1);
    EXPECT_EQ(x_at(5), 0.2f);
    EXPECT_TRUE(path.stays_on_baseline());
}

}  // namespace
}  // namespace midview
