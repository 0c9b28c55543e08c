// The whole pipeline on moving pictures.
#include <algorithm>
#include <random>

#include "media/demo/demo_scene.hpp"
#include "pipeline/pipeline.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/images.hpp"

namespace midview {
namespace {

const DemoScene& scene() {
    static const DemoScene demo({384, 216}, {0, 27});
    return demo;
}

/// `noise` is the most that a sensor adds to a level.
Pipeline::Frame film(int index, double seconds, int noise = 0) {
    std::minstd_rand random(index + 1);
    const auto shoot = [&](float position) {
        Image<Rgb> eye(scene().size());
        scene().draw(seconds, position, eye);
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

Image<Rgb> view_of(Pipeline& pipeline, const Pipeline::Frame& frame) {
    Image<Rgb> view(frame->size);
    pipeline.process(frame).read(view);
    return view;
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
        Pipeline steady(device, {}), plain(device, frame_by_frame());
        for (int index = 0; index < 10; ++index) {
            const Pipeline::Frame frame = film(index, index / rate);
            Image<Rgb> truth(frame->size);
            scene().draw(frame->time, 0.5f, truth);
            EXPECT_GT(psnr(view_of(steady, frame), truth), psnr(view_of(plain, frame), truth) - 0.2)
                << "frame " << index << " at " << rate << " a second";
        }
    }
}

TEST_P(Video, StabilisingStopsNoisyEdgesFromBoiling) {
    const auto jumps = [&](const Settings& settings) {
        Pipeline pipeline(device, settings);
        for (int index = 0; index < 4; ++index) pipeline.analyse(film(index, 0, 5));
        const Image<Rgb> before = view_of(pipeline, film(4, 0, 5));
        return count_jumps(before, view_of(pipeline, film(5, 0, 5)));
    };
    EXPECT_LT(4 * jumps({}), jumps(frame_by_frame()));
}

TEST(VideoOnCuda, StaysWithin45DecibelsOfTheCpu) {
    SKIP_WITHOUT_CUDA();
    Pipeline cpu(Device::cpu(), {}), cuda(Device::cuda(), {});
    for (int index = 0; index < 20; ++index) {
        const Pipeline::Frame frame = film(index, index / 15.0, 3);
        EXPECT_GT(psnr(view_of(cuda, frame), view_of(cpu, frame)), 45) << "frame " << index;
    }
}

}  // namespace
}  // namespace midview
