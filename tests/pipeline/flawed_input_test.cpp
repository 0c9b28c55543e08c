// The whole pipeline, with no options, on footage with the flaws of real cameras.
#include "media/demo/demo_scene.hpp"
#include "pipeline/pipeline.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/eyes.hpp"

namespace midview {
namespace {

constexpr Size kSize{384, 216};
constexpr Rect kContent{0, 20, 384, 176};

Pipeline::Frame frame_of(const Eyes& eyes, int index = 0) {
    auto frame = std::make_shared<DecodedFrame>(without_alpha(eyes.left), without_alpha(eyes.right));
    frame->index = index;
    frame->starts_shot = index == 0;
    return frame;
}

Image<Rgb> view_of(Pipeline& pipeline, const Pipeline::Frame& frame) {
    const Picture& picture = pipeline.process(frame);
    Image<Rgb> view(picture.size());
    picture.read(view);
    return view;
}

Eyes flawed(const Eyes& clean) {
    return boxed({tilted(clean.left, 0, 0), tinted(tilted(clean.right, 3, 0.6f), {0.85f, 0.8f, 0.7f})}, kContent);
}

using FlawedInput = OnEachDevice;
ON_EACH_DEVICE(FlawedInput);

TEST_P(FlawedInput, PlanesComeOutRightUnaided) {
    const std::pair<Size, int> planes[] = {{{1280, 128}, 300}, {{200, 120}, -12}, {{200, 120}, 0}, {{200, 120}, 12}};
    Pipeline pipeline(device, {});
    for (const auto& [size, disparity] : planes) {
        const Image<Rgb> truth = without_alpha(bands(size, {disparity / 2}).right);
        EXPECT_GT(psnr(view_of(pipeline, frame_of(bands(size, {disparity}))), truth), 40) << disparity;
    }
}

TEST_P(FlawedInput, GivesNearlyTheViewOfCleanInputWithinStraightBlackBars) {
    const DemoScene scene(kSize, {-8, 24});
    const Eyes clean = demo_eyes(scene, 0);
    Pipeline pipeline(device, {});
    const Image<Rgb> expected = view_of(pipeline, frame_of(boxed(clean, kContent)));
    const Image<Rgb> view = view_of(pipeline, frame_of(flawed(clean)));
    const Rect inner{24, 30, 336, 156};
    EXPECT_GT(psnr(view.view().crop(inner), expected.view().crop(inner)), 32);
    for (int y = 0; y < kSize.height; ++y) {
        const bool black =
            std::all_of(&view(0, y), &view(0, y) + kSize.width, [](Rgb pixel) { return pixel == Rgb{}; });
        EXPECT_EQ(black, y < kContent.y || y >= kContent.y + kContent.height) << "row " << y;
    }
}

TEST(FlawedInputOnCuda, IsWithin45DecibelsOfTheCpuOnEveryFrame) {
    SKIP_WITHOUT_CUDA();
    const DemoScene scene(kSize, {-8, 24});
    std::vector<Pipeline::Frame> frames;
    for (int index = 0; index < 14; ++index) frames.push_back(frame_of(flawed(demo_eyes(scene, index / 30.0)), index));
    const auto views_on = [&](const Device& device) {
        Pipeline pipeline(device, {});
        std::vector<Image<Rgb>> views;
        for (const auto& frame : frames) views.push_back(view_of(pipeline, frame));
        EXPECT_TRUE(pipeline.rig().report().realigned && pipeline.rig().report().recoloured);
        return views;
    };
    const auto expected = views_on(Device::cpu());
    const auto actual = views_on(Device::cuda());
    double worst = INFINITY;
    for (std::size_t i = 0; i < frames.size(); ++i) worst = std::min(worst, psnr(actual[i], expected[i]));
    RecordProperty("worst_db", std::to_string(worst));
    EXPECT_GE(worst, 45);
}

}  // namespace
}  // namespace midview
