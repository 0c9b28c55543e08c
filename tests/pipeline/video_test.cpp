// The whole pipeline on realistic footage: moving pictures, and the flaws of real cameras.
#include <algorithm>
#include <random>

#include "media/demo/demo_scene.hpp"
#include "tests/pipeline/runs.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/eyes.hpp"
#include "tests/support/images.hpp"

namespace midview {
namespace {

const DemoScene& scene() {
    static const DemoScene demo({384, 216}, {0, 27});
    return demo;
}

/// `noise` is the most that a sensor adds to a level.
Pipeline::Input film(int index, double seconds, int noise = 0) {
    std::minstd_rand random(index + 1);
    const auto shoot = [&](float position) {
        Image<Rgb> eye(scene().size());
        scene().draw(seconds, {position}, eye);
        std::for_each_n(reinterpret_cast<Grey*>(eye.data()), 3 * eye.size().area(), [&](Grey& level) {
            level = Grey(std::clamp(level + int(random() % (2 * noise + 1)) - noise, 0, 255));
        });
        return Raster(std::move(eye));
    };
    const Raster left = shoot(0);
    auto frame = std::make_shared<DecodedFrame>(left, shoot(1));
    frame->index = index;
    frame->time = seconds;
    frame->starts_shot = index == 0;
    return frame;
}

Settings frame_by_frame() {
    Settings settings;
    settings.stereo.stabiliser.steadiness = 0;
    return settings;
}

int count_jumps(const Image<Rgb>& before, const Image<Rgb>& after) {
    constexpr int kVisible = 24;
    int count = 0;
    for (std::size_t i = 0; i < after.size().area(); ++i) {
        const Rgb a = before.data()[i], b = after.data()[i];
        count += std::max({std::abs(a.r - b.r), std::abs(a.g - b.g), std::abs(a.b - b.b)}) > kVisible;
    }
    return count;
}

using Video = OnEachDevice;
ON_EACH_DEVICE(Video);

TEST_P(Video, StabilisingCostsMovingObjectsNoFramesQuality) {
    for (const double rate : {30.0, 10.0}) {
        PipelineRun steady(device, {}), plain(device, frame_by_frame());
        for (int index = 0; index < 10; ++index) {
            const Pipeline::Input frame = film(index, index / rate);
            Image<Rgb> truth(frame->size);
            scene().draw(frame->time, {0.5f}, truth);
            EXPECT_GT(psnr(view_of(steady, frame), truth), psnr(view_of(plain, frame), truth) - 0.2)
                << "frame " << index << " at " << rate << " a second";
        }
    }
}

TEST_P(Video, StabilisingStopsNoisyEdgesFromBoiling) {
    const auto jumps = [&](const Settings& settings) {
        PipelineRun run(device, settings);
        for (int index = 0; index < 4; ++index) run.analyse(film(index, 0, 5));
        const Image<Rgb> before = view_of(run, film(4, 0, 5));
        return count_jumps(before, view_of(run, film(5, 0, 5)));
    };
    EXPECT_LT(4 * jumps({}), jumps(frame_by_frame()));
}

TEST(VideoOnCuda, StaysWithin45DecibelsOfTheCpu) {
    SKIP_WITHOUT_CUDA();
    PipelineRun cpu(Device::cpu(), {}), cuda(Device::cuda(), {});
    for (int index = 0; index < 20; ++index) {
        const Pipeline::Input frame = film(index, index / 15.0, 3);
        EXPECT_GT(psnr(view_of(cuda, frame), view_of(cpu, frame)), 45) << "frame " << index;
    }
}

constexpr Size kSize{384, 216};
constexpr Rect kContent{0, 20, 384, 176};

Pipeline::Input frame_of(const Eyes& eyes, int index = 0) {
    auto frame = std::make_shared<DecodedFrame>(without_alpha(eyes.left), without_alpha(eyes.right));
    frame->index = index;
    frame->starts_shot = index == 0;
    return frame;
}

Eyes flawed(const Eyes& clean) {
    return boxed({tilted(clean.left, 0, 0), tinted(tilted(clean.right, 3, 0.6f), {0.85f, 0.8f, 0.7f})}, kContent);
}

using FlawedInput = OnEachDevice;
ON_EACH_DEVICE(FlawedInput);

TEST_P(FlawedInput, PlanesComeOutRightUnaided) {
    const std::pair<Size, int> planes[] = {{{1280, 128}, 300}, {{200, 120}, -12}, {{200, 120}, 0}, {{200, 120}, 12}};
    PipelineRun run(device, {});
    for (const auto& [size, disparity] : planes) {
        const Image<Rgb> truth = without_alpha(bands(size, {disparity / 2}).right);
        EXPECT_GT(psnr(view_of(run, frame_of(bands(size, {disparity}))), truth), 40) << disparity;
    }
}

TEST_P(FlawedInput, GivesNearlyTheViewOfCleanInputWithinStraightBlackBars) {
    const DemoScene scene(kSize, {-8, 24});
    const Eyes clean = demo_eyes(scene, 0);
    PipelineRun run(device, {});
    const Image<Rgb> expected = view_of(run, frame_of(boxed(clean, kContent)));
    const Image<Rgb> view = view_of(run, frame_of(flawed(clean)));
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
    std::vector<Pipeline::Input> frames;
    for (int index = 0; index < 14; ++index) frames.push_back(frame_of(flawed(demo_eyes(scene, index / 30.0)), index));
    const auto views_on = [&](const Device& device) {
        PipelineRun run(device, {});
        std::vector<Image<Rgb>> views;
        for (const auto& frame : frames) views.push_back(view_of(run, frame));
        EXPECT_TRUE(run.pipeline.rig().report().realigned && run.pipeline.rig().report().recoloured);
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
