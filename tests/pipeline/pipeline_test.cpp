#include "pipeline/pipeline.hpp"

#include "core/error.hpp"
#include "media/demo/demo_scene.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/images.hpp"

namespace midview {
namespace {

constexpr Size kSize{320, 180};

class Pipelines : public OnEachDevice {
protected:
    Image<Rgb> true_view(float position, double time = 0) const {
        Image<Rgb> view(kSize);
        scene.draw(time, position, view);
        return view;
    }

    Pipeline::Frame frame_at(double time) const {
        auto frame = std::make_shared<DecodedFrame>(true_view(0, time), true_view(1, time));
        frame->starts_shot = time == 0;
        return frame;
    }

    static Image<Rgb> view_of(Pipeline& pipeline, const Pipeline::Frame& frame) {
        const Picture& picture = pipeline.process(frame);
        Image<Rgb> view(picture.size());
        picture.read(view);
        return view;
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
        Pipeline pipeline(device, settings);
        EXPECT_GT(psnr(view_of(pipeline, frame_at(0)), truth), psnr(fade, truth) + 5) << int(preset);
    }
}

TEST_P(Pipelines, RepeatOnlyWhatAChangeTouches) {
    Pipeline pipeline(device, {});
    const Pipeline::Frame frame = frame_at(0);
    const auto revision = [&] {
        pipeline.process(frame);
        return pipeline.scene().revision;
    };
    const std::uint64_t first = revision();
    pipeline.settings().render.position = 0.8f;
    EXPECT_EQ(revision(), first);
    pipeline.settings().stereo.sgm.p1 = 5;
    EXPECT_EQ(revision(), first + 1);

    pipeline.settings().apply(Preset::paper);  // It matches in the new view, so there the position does matter.
    EXPECT_EQ(revision(), first + 2);
    pipeline.settings().render.position = 0.3f;
    EXPECT_EQ(revision(), first + 3);
    EXPECT_FALSE(pipeline.analyse(frame).disparity.left.empty());
}

TEST_P(Pipelines, GoOnAfterABadSetting) {
    Pipeline pipeline(device, {});
    const Pipeline::Frame frame = frame_at(0);
    const Image<Rgb> before = view_of(pipeline, frame);
    pipeline.settings().stereo.sgm.p1 = 200;
    EXPECT_THROW(pipeline.process(frame), UsageError);
    pipeline.settings() = {};
    EXPECT_TRUE(same_pixels(view_of(pipeline, frame), before));
}

TEST_P(Pipelines, DrawTheSameWhenTheyMatchInOpenGl) {
    Settings settings;
    settings.backend.backend = Backend::gl;
    EXPECT_THROW(Pipeline(Device::cpu(), settings), UsageError);
    for (Preset preset : {Preset::paper, Preset::fast}) {
        settings.apply(preset);
        settings.backend.backend = Backend::gl;
        Pipeline on_gl(Device::cpu(), settings);
        settings.backend = {};
        Pipeline usual(device, settings);
        EXPECT_GT(psnr(view_of(on_gl, frame_at(0)), view_of(usual, frame_at(0))), 45);
    }
}

TEST_P(Pipelines, HoldNoMoreMemoryAsSteadyFramesPass) {
    Settings settings;
    settings.rig.range = scene.range();
    Pipeline pipeline(device, settings);
    for (int index = 0; index < 3; ++index) view_of(pipeline, frame_at(index / 30.0));
    const std::size_t held = MemoryClaim::total(device.memory());
    for (int index = 3; index < 12; ++index) view_of(pipeline, frame_at(index / 30.0));
    EXPECT_EQ(MemoryClaim::total(device.memory()), held);
}

}  // namespace
}  // namespace midview
