#include "stereo/estimator.hpp"

#include "media/demo/demo_scene.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/images.hpp"

namespace midview {
namespace {

/// The demo scene on a device, with its true maps on the host.
struct Shot {
    Shot(const Device& device, Size size, DisparityRange depth) : range(depth) {
        const DemoScene scene(size, range);
        for (int eye : {0, 1}) {
            Image<Rgb> view(size);
            scene.draw(1, float(eye), view);
            const auto pixel = [&](int x, int y) { return opaque(view(x, y)); };
            eyes[eye] = to_device(device, make_image(size, pixel).view());
            scene.draw_disparity(1, float(eye), truth[eye].resize(Memory::host, size));
        }
    }
    StereoPair pair() const { return {eyes[0], eyes[1]}; }

    DisparityRange range;
    Image<Rgba> eyes[2];
    Image<Disparity> truth[2];
};

std::vector<StereoSettings> every_way() {
    std::vector<StereoSettings> ways;
    for (MatcherKind matcher : {MatcherKind::local, MatcherKind::sgm, MatcherKind::bp}) {
        for (Reference reference : {Reference::both, Reference::left, Reference::right}) {
            ways.emplace_back().matcher = matcher;
            ways.back().reference = reference;
        }
        ways.emplace_back().matcher = matcher;
        ways.back().cost = Cost::colour;
        ways.emplace_back().matcher = matcher;
        ways.back().volume_limit = 1;
    }
    return ways;
}

class Estimate : public OnEachDevice {
protected:
    /// Unknown pixels count as wrong.
    double share_wrong(ImageView<const Disparity> map, const Image<Disparity>& truth) {
        const Image<Disparity> found = to_host(device, map);
        int wrong = 0;
        for (std::size_t n = 0; n < truth.size().area(); ++n)
            wrong += std::abs(found.data()[n] - truth.data()[n]) > 2 * kSubpixels;
        return wrong / double(truth.size().area());
    }
};
ON_EACH_DEVICE(Estimate);

TEST_P(Estimate, FindsBothEyesDepthInEveryWay) {
    const Shot shot(device, {333, 187}, {-6, 17});
    Estimator estimator(device);
    int way = 0;
    for (const StereoSettings& settings : every_way()) {
        SCOPED_TRACE(way++);
        const DisparityPair maps = estimator.estimate(shot.pair(), shot.range, Succession::starts_shot, settings);
        EXPECT_LT(share_wrong(maps.left, shot.truth[0]), 0.2);
        EXPECT_LT(share_wrong(maps.right, shot.truth[1]), 0.2);
    }
}

TEST_P(Estimate, IsSurerWhereItIsRight) {
    const Shot shot(device, {333, 187}, {0, 30});
    Estimator estimator(device);
    const DisparityPair maps = estimator.estimate(shot.pair(), shot.range, Succession::starts_shot, {});
    const Image<Disparity> map = to_host(device, maps.left);
    const Image<Confidence> confidence = to_host(device, maps.confidence.left);
    double sums[2] = {};
    double counts[2] = {};
    for (std::size_t n = 0; n < map.size().area(); ++n) {
        const bool right = std::abs(map.data()[n] - shot.truth[0].data()[n]) <= 2 * kSubpixels;
        sums[right] += confidence.data()[n];
        counts[right] += 1;
    }
    EXPECT_GT(sums[1] / counts[1], 1.5 * sums[0] / counts[0]);
}

TEST_P(Estimate, KeepsSubpixelDepthWhenItMatchesCoarseToFine) {
    const Size size{320, 200};
    const auto eye = [&](int halves) {  // 10.5 px apart
        return to_device(device,
                         make_image(size, [=](int x, int y) { return colour_texture(2 * x + halves, y); }).view());
    };
    const Image<Rgba> eyes[] = {eye(0), eye(21)};
    StereoSettings settings;
    settings.volume_limit = 1;
    Estimator estimator(device);
    const DisparityPair maps = estimator.estimate({eyes[0], eyes[1]}, {0, 31}, Succession::starts_shot, settings);
    for (ImageView<const Disparity> map : {maps.left, maps.right}) {
        const Image<Disparity> middle = to_host(device, map.crop({40, 20, 240, 160}));
        double error = 0;
        for (std::size_t n = 0; n < middle.size().area(); ++n) error += std::abs(middle.data()[n] / 16.0 - 10.5);
        EXPECT_LT(error / double(middle.size().area()), 0.1);
    }
}

TEST_P(Estimate, ClipsARangeWiderThanThePicture) {
    const auto eye = to_device(device, make_image({5, 3}, [](int x, int y) { return colour_texture(x, y); }).view());
    Estimator estimator(device);
    for (const StereoSettings& settings : every_way()) {
        const auto map =
            to_host(device, estimator.estimate({eye, eye}, {-500, 500}, Succession::starts_shot, settings).left);
        for (int n = 0; n < 15; ++n) EXPECT_LE(std::abs(map.data()[n]), 4 * kSubpixels);
    }
}

TEST_P(Estimate, DerivesAndFillsWhatGivenMapsLack) {
    const Shot shot(device, {333, 187}, {-6, 17});
    const auto holed = make_image(shot.truth[0].size(), [&](int x, int y) {
        return (x + y) % 17 == 0 ? kUnknownDisparity : shot.truth[0](x, y);
    });
    const Image<Disparity> given = to_device(device, holed.view());
    Estimator estimator(device);
    const DisparityPair maps = estimator.adopt(shot.pair(), {given, {}});
    EXPECT_LT(share_wrong(maps.left, shot.truth[0]), 0.01);
    EXPECT_LT(share_wrong(maps.right, shot.truth[1]), 0.05);
}

TEST_P(Estimate, HoldsNoMoreMemoryAfterManyChangesOfMatcherAndRange) {
    const Shot shot(device, {97, 61}, {0, 9});
    Estimator estimator(device);
    const auto go_round = [&] {
        for (const StereoSettings& settings : every_way()) {
            for (int last : {9, 80}) estimator.estimate(shot.pair(), {-last, last}, Succession::follows, settings);
        }
        return MemoryClaim::total(device.memory());
    };
    const std::size_t first = go_round();
    EXPECT_EQ(go_round(), first);
}

TEST(EstimateOnCuda, EqualsTheCpu) {
    SKIP_WITHOUT_CUDA();
    const Device cpu = Device::cpu();
    const Device cuda = Device::cuda();
    for (Size size : {Size{97, 61}, Size{333, 187}, Size{1920, 1080}}) {
        const Shot on_host(cpu, size, {-size.width / 50, size.width / 22});
        const Image<Rgba> eyes[] = {to_device(cuda, on_host.eyes[0].view()), to_device(cuda, on_host.eyes[1].view())};
        Estimator on_cpu(cpu);
        Estimator on_cuda(cuda);
        for (const StereoSettings& settings : every_way()) {
            if (size.width > 1000 && settings.volume_limit > 1 && !(settings == StereoSettings{})) continue;
            const DisparityPair expected =
                on_cpu.estimate(on_host.pair(), on_host.range, Succession::starts_shot, settings);
            const DisparityPair actual =
                on_cuda.estimate({eyes[0], eyes[1]}, on_host.range, Succession::starts_shot, settings);
            EXPECT_TRUE(same_pixels(to_host(cuda, actual.left), to_host(cpu, expected.left)));
            EXPECT_TRUE(same_pixels(to_host(cuda, actual.right), to_host(cpu, expected.right)));
            EXPECT_TRUE(same_pixels(to_host(cuda, actual.confidence.left), to_host(cpu, expected.confidence.left)));
        }
    }
}

}  // namespace
}  // namespace midview
