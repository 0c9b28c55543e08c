#include <cstring>

#include "tests/render/scenes.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/files.hpp"
#include "tests/support/generated_eye.hpp"

namespace midview {
namespace {

/// The generated pair with its flawed maps, whose views have many occlusions and disocclusions.
Scene flawed_scene(const Device& device, Size size) {
    const GeneratedEye left(0, size), right(1, size);
    Scene scene{{shared_on(device, left.picture), shared_on(device, right.picture)}, {}};
    scene.set_maps(shared_on(device, left.raw), shared_on(device, right.raw));
    scene.range = {-16, 31};
    scene.optics = {.focal = 100, .knows_infinity = true};
    return scene;
}

RenderSettings learned_at(float x, float y = 0, float z = 0) {
    RenderSettings settings;
    settings.synthesis = Synthesis::learned;
    settings.set_viewpoint({x, y, z});
    return settings;
}

RenderSettings learned_quilt() {
    RenderSettings settings = learned_at(0.5f);
    settings.display.kind = Display::quilt;
    settings.display.overrides.quilt_size = {300, 183};
    settings.display.overrides.quilt_grid = {4, 3};
    return settings;
}

Image<Rgba> drawn_in_tiles(const Device& device, const Scene& scene, const RenderSettings& settings, int tile_pixels) {
    LearnedSynthesizer synthesizer(device, nn::Weights::load(""), tile_pixels);
    ShotCrop shot;
    return pixels_of(Renderer(device).draw(scene, synthesizer, settings, shot));
}

using LearnedViews = OnEachDevice;
ON_EACH_DEVICE(LearnedViews);

TEST_P(LearnedViews, AgreeWithPyTorch) {
    constexpr Size kSaved{ceil_div(kReferenceSize.width, kReferenceStep),
                          ceil_div(kReferenceSize.height, kReferenceStep)};
    constexpr Camera kPlaces[] = {{-0.625f}, {0.375f}, {1.75f}, {0.375f, -0.5f}, {0.75f, 0.25f, 1.5f}};
    Rgb saved[std::size(kPlaces)][kSaved.height][kSaved.width];
    const std::string bytes = read_file("tests/fixtures/view-net.bin");
    ASSERT_EQ(bytes.size(), sizeof(saved));
    std::memcpy(saved, bytes.data(), sizeof(saved));

    for (std::size_t n = 0; n < std::size(kPlaces); ++n) {
        const auto [right, down, forward] = kPlaces[n];
        const Image<Rgba> view = drawn(device, flawed_scene(device, kReferenceSize), learned_at(right, down, forward));
        const auto actual = [&](int x, int y) { return view(x * kReferenceStep, y * kReferenceStep); };
        const auto expected = [&](int x, int y) { return opaque(saved[n][y][x]); };
        EXPECT_GT(psnr(make_image(kSaved, actual), make_image(kSaved, expected)), 54) << n;
    }
}

TEST(LearnedViewsOnCuda, AgreeWithTheCpus) {
    SKIP_WITHOUT_CUDA();
    const Device cpu = Device::cpu(), cuda = Device::cuda();
    for (const RenderSettings& settings :
         {learned_at(0.3f), learned_at(2), learned_at(0.5f, 0.3f, 0.5f), learned_quilt()}) {
        const Size size{533, 301};
        EXPECT_GT(psnr(drawn(cuda, flawed_scene(cuda, size), settings), drawn(cpu, flawed_scene(cpu, size), settings)),
                  54);
    }
}

TEST_P(LearnedViews, AreTheSameFromTheShaders) {
    const Scene scene = flawed_scene(device, kReferenceSize);
    for (RenderSettings settings : {learned_at(0.3f), learned_at(-1), learned_quilt()}) {
        settings.display.convergence = 2.5f;
        const Image<Rgba> expected = drawn(device, scene, settings);
        settings.renderer = RendererKind::gl;
        EXPECT_GT(psnr(drawn(device, scene, settings), expected), 54);
    }
}

TEST_P(LearnedViews, DoNotDependOnTheTiles) {
    const Scene scene = flawed_scene(device, {75, 333});
    for (const RenderSettings& settings : {learned_at(0.4f), learned_at(2), learned_at(0.4f, 0.3f)}) {
        EXPECT_TRUE(same_pixels(drawn_in_tiles(device, scene, settings, 75 * 170), drawn(device, scene, settings)));
    }
    const Scene wide = flawed_scene(device, kReferenceSize);
    const Image<Rgba> one_batch = drawn(device, wide, learned_quilt());
    for (int tile_pixels : {1, 20'000}) {
        EXPECT_TRUE(same_pixels(drawn_in_tiles(device, wide, learned_quilt(), tile_pixels), one_batch));
    }
}

TEST_P(LearnedViews, RepeatExactlyWhateverWasDrawnBefore) {
    SceneRenderer renderer(device);
    const Scene scene = flawed_scene(device, kReferenceSize);
    const Image<Rgba> first = pixels_of(renderer.draw(scene, learned_at(1.5f)));
    for (const Size size : {Size{1, 1}, {2, 70}, {130, 3}, {150, 97}}) {
        renderer.draw(flawed_scene(device, size), learned_at(-1));
        renderer.draw(flawed_scene(device, size), learned_quilt());
    }
    EXPECT_TRUE(same_pixels(pixels_of(renderer.draw(scene, learned_at(1.5f))), first));
}

TEST_P(LearnedViews, PassThroughTheEyesWithoutAJump) {
    const Scene scene = flawed_scene(device, kReferenceSize);
    for (int eye : {0, 1}) {
        for (float step : {-2e-4f, 2e-4f}) {
            const Image<Rgba> view = drawn(device, scene, learned_at(float(eye) + step));
            EXPECT_GT(psnr(view, GeneratedEye(eye, kReferenceSize).picture), 54) << eye << " + " << step;
        }
    }
}

TEST_P(LearnedViews, MarkOcclusionsAndReportDepth) {
    const CardScene card(device);
    for (RendererKind kind : {RendererKind::gl, RendererKind::automatic}) {
        SceneRenderer renderer(device);
        RenderSettings settings = learned_at(0.5f);
        settings.renderer = kind;
        const auto picture = renderer.draw(card.scene(), settings);
        Image<Grey> mask(picture->size());
        picture->read_occlusions(mask);
        // The card covers columns 54 to 101 of this view, and hides 8 columns on each side from one eye.
        for (int x : {50, 106}) EXPECT_EQ(mask(x, 30), 255) << x;
        for (int x : {30, 80, 130}) {
            EXPECT_EQ(mask(x, 30), 0) << x;
            EXPECT_NEAR(picture->disparity_at(x, 30).value_or(-1), card.disparity_at(0.5f, x, 30), 0.5) << x;
        }
    }
}

}  // namespace
}  // namespace midview
