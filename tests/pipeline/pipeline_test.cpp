#include "tests/pipeline/runs.hpp"

#include "core/error.hpp"
#include "media/demo/demo_scene.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/eyes.hpp"

namespace midview {
namespace {

constexpr Size kSize{320, 180};

class Pipelines : public OnEachDevice {
protected:
    Image<Rgb> true_view(float position, double time = 0) const {
        Image<Rgb> view(kSize);
        scene.draw(time, {position}, view);
        return view;
    }

    Pipeline::Input frame_at(double time, bool cut = false) const {
        auto frame = std::make_shared<DecodedFrame>(true_view(0, time), true_view(1, time));
        frame->time = time;
        frame->starts_shot = cut || time == 0;
        return frame;
    }

    DemoScene scene{kSize, {-4, 16}};
};
ON_EACH_DEVICE(Pipelines);

TEST_P(Pipelines, EveryPresetBeatsACrossFadeByFar) {
    const Image<Rgb> left = true_view(0);
    const Image<Rgb> right = true_view(1);
    const auto fade = make_image(kSize, [&](int x, int y) {
        const auto mix = [](int a, int b) { return std::uint8_t((3 * a + b) / 4); };
        return Rgb{mix(left(x, y).r, right(x, y).r), mix(left(x, y).g, right(x, y).g),
                   mix(left(x, y).b, right(x, y).b)};
    });
    const Image<Rgb> truth = true_view(0.25f);
    for (Preset preset : {Preset::paper, Preset::fast, Preset::balanced, Preset::best}) {
        Settings settings;
        settings.apply(preset);
        settings.render.position = 0.25f;
        PipelineRun run(device, settings);
        EXPECT_GT(psnr(view_of(run, frame_at(0)), truth), psnr(fade, truth) + 5) << int(preset);
    }
}

TEST_P(Pipelines, StartAtTheConvergenceAsShotUnlessOneIsGiven) {
    const auto view = [&](float as_shot, const char* given) {
        auto frame = std::make_shared<DecodedFrame>(*frame_at(0));
        frame->convergence = as_shot;
        Settings settings;
        settings.apply(Preset::fast);
        settings.render.position = 0;
        Parameters parameters;
        settings.declare(parameters);
        if (given) parameters.find("convergence")->assign(given);
        PipelineRun run(device, settings);
        return view_of(run, frame);
    };
    const Image<Rgb> plain = view(0, nullptr), tagged = view(12, nullptr);
    EXPECT_FALSE(same_pixels(tagged, plain));
    EXPECT_TRUE(same_pixels(tagged, view(0, "12")));
    EXPECT_TRUE(same_pixels(view(12, "0"), plain));
}

TEST_P(Pipelines, RepeatOnlyWhatAChangeTouches) {
    PipelineRun run(device);
    const Pipeline::Input frame = frame_at(0);
    const Revision eye = run.process(frame)->frame().eye(Side::right).colour.revision();
    Revision map = run.process(frame)->reference().disparity.revision();
    const auto matches_again = [&] {
        const auto picture = run.process(frame);
        EXPECT_EQ(picture->frame().eye(Side::right).colour.revision(), eye);
        return std::exchange(map, picture->reference().disparity.revision()) !=
               picture->reference().disparity.revision();
    };
    run.settings.render.position = 0.8f;
    EXPECT_FALSE(matches_again());
    run.settings.stereo.sgm.p1 = 5;
    EXPECT_TRUE(matches_again());

    run.settings.apply(Preset::paper);  // It matches in the new view, so there the position does matter.
    EXPECT_TRUE(matches_again());
    run.settings.render.occlusion_threshold = 30;
    EXPECT_FALSE(matches_again());
    run.settings.render.position = 0.3f;
    EXPECT_TRUE(matches_again());
    EXPECT_FALSE(run.analyse(frame).maps().left.empty());
}

TEST_P(Pipelines, KeepTheResultsOfTwoFramesIntactWhileLaterOnesAreProcessed) {
    struct Case {
        Preset preset;
        Display display;
        RendererKind renderer;
    };
    for (const auto& [preset, display, renderer] :
         {Case{Preset::balanced, Display::view, RendererKind::automatic},
          Case{Preset::balanced, Display::view, RendererKind::gl}, Case{Preset::paper, Display::view, RendererKind::gl},
          Case{Preset::fast, Display::anaglyph, RendererKind::cpu}, Case{Preset::fast, Display::rgbd, RendererKind::gl},
          Case{Preset::fast, Display::quilt, RendererKind::gl}}) {
        SCOPED_TRACE(testing::Message() << "preset " << int(preset) << ", display " << int(display));
        Settings settings;
        settings.apply(preset);
        settings.rig.alignment = {.offset = 0.25f};
        settings.render.renderer = renderer;
        settings.render.display.kind = display;
        settings.render.display.overrides.quilt_size = {240, 240};
        PipelineRun holding(device, settings), one_at_a_time(device, settings);
        const Pipeline::Input inputs[] = {frame_at(0), frame_at(0.5)};
        const std::shared_ptr<const Picture> held[] = {holding.process(inputs[0]), holding.process(inputs[1])};
        for (const double time : {1.0, 0.0, 1.5}) holding.process(frame_at(time));

        EXPECT_FALSE(same_pixels(pixels_of(*held[0]), pixels_of(*held[1])));
        for (int index : {0, 1}) {
            const auto expected = one_at_a_time.process(inputs[index]);
            const auto expect_same = [&](auto image_of) {
                EXPECT_TRUE(same_pixels(to_host(device, image_of(*held[index])), to_host(device, image_of(*expected))));
            };
            EXPECT_TRUE(same_pixels(pixels_of(*held[index]), pixels_of(*expected)));
            expect_same([](const Picture& picture) { return picture.frame().pair().left; });
            expect_same([](const Picture& picture) { return picture.frame().pair().right; });
            expect_same([](const Picture& picture) { return picture.reference().disparity; });
            expect_same([](const Picture& picture) { return picture.reference().confidence; });
            EXPECT_EQ(held[index]->disparity_at(135, 100), expected->disparity_at(135, 100));
        }
    }
}

TEST_P(Pipelines, ForgetTheShotAtACut) {
    Settings settings;
    settings.render.display.kind = Display::side_by_side;
    settings.render.display.auto_depth = AutoDepth::on;
    const auto after_a_shot = [&](bool cut) {
        PipelineRun run(device, settings);
        for (const double time : {0.0, 0.1, 0.2}) run.process(frame_at(time));
        return view_of(run, frame_at(0.3, cut));
    };
    PipelineRun fresh(device, settings);
    const Image<Rgb> expected = view_of(fresh, frame_at(0.3));
    EXPECT_TRUE(same_pixels(after_a_shot(true), expected));
    EXPECT_FALSE(same_pixels(after_a_shot(false), expected));
}

TEST_P(Pipelines, FitTheDisplayToTheMeasuredDepth) {
    PipelineRun run(device);
    run.settings.render.display.auto_depth = AutoDepth::on;
    const Eyes eyes = bands(kSize, {4, 20});
    const Frame frame =
        run.analyse(std::make_shared<DecodedFrame>(without_alpha(eyes.left), without_alpha(eyes.right)));
    const DepthExtent extent = run.pipeline.draw(frame, resolve(run.settings))->frame().depth_extent;
    EXPECT_NEAR(extent.far, 4, 0.25);
    EXPECT_NEAR(extent.near, 20, 0.25);
}

TEST_P(Pipelines, GoOnAfterABadSetting) {
    PipelineRun run(device, {});
    const Pipeline::Input frame = frame_at(0);
    const Image<Rgb> before = view_of(run, frame);
    run.settings.stereo.sgm.p1 = 200;
    EXPECT_THROW(run.process(frame), UsageError);
    run.settings = {};
    EXPECT_TRUE(same_pixels(view_of(run, frame), before));
}

TEST_P(Pipelines, DrawTheSameWhenTheyMatchInOpenGl) {
    Settings settings;
    settings.backend.backend = Backend::gl;
    EXPECT_THROW(resolve(settings), UsageError);
    for (Preset preset : {Preset::paper, Preset::fast}) {
        settings.apply(preset);
        settings.backend.backend = Backend::gl;
        PipelineRun on_gl(Device::cpu(), settings);
        settings.backend = {};
        PipelineRun usual(device, settings);
        EXPECT_GT(psnr(view_of(on_gl, frame_at(0)), view_of(usual, frame_at(0))), 45);
    }
}

TEST_P(Pipelines, HoldNoMoreMemoryAsSteadyFramesPass) {
    Settings settings;
    settings.rig.range = scene.range();
    PipelineRun run(device, settings);
    for (int index = 0; index < 3; ++index) view_of(run, frame_at(index / 30.0));
    const std::size_t held = MemoryClaim::total(device.memory());
    EXPECT_GT(held, 0u);
    for (int index = 3; index < 12; ++index) view_of(run, frame_at(index / 30.0));
    EXPECT_EQ(MemoryClaim::total(device.memory()), held);
}

TEST(Resolve, ChoosesTheRendererByBackEndAndDestination) {
    Settings settings;
    settings.apply(Preset::fast);
    EXPECT_EQ(resolve(settings).render.renderer, RendererKind::automatic);
    EXPECT_FALSE(resolve(settings).stereo.local_on_gl);
    EXPECT_EQ(resolve(settings, {.destination = Destination::window}).render.renderer, RendererKind::gl);
    settings.backend.backend = Backend::gl;
    EXPECT_EQ(resolve(settings).render.renderer, RendererKind::gl);
    EXPECT_TRUE(resolve(settings).stereo.local_on_gl);
    settings.render.renderer = RendererKind::cpu;
    EXPECT_EQ(resolve(settings, {.destination = Destination::window}).render.renderer, RendererKind::cpu);
}

TEST(Resolve, MatchesInTheViewOnlyWhereTheClassicChainCanDraw) {
    const auto reference = [](auto change) {
        Settings settings;
        settings.apply(Preset::paper);
        change(settings);
        return resolve(settings).stereo.reference;
    };
    EXPECT_EQ(reference([](Settings& s) { s.render.sweep = true; }), Reference::view);
    EXPECT_EQ(reference([](Settings& s) { s.render.display.kind = Display::anaglyph; }), Reference::both);
    EXPECT_EQ(reference([](Settings& s) { s.render.display.auto_depth = AutoDepth::on; }), Reference::both);
    EXPECT_EQ(reference([](Settings& s) { s.stereo.matcher = MatcherKind::sgm; }), Reference::both);
}

}  // namespace
}  // namespace midview
