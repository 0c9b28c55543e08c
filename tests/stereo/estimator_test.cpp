#include "stereo/estimator.hpp"

#include "media/demo/demo_scene.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/eyes.hpp"

namespace midview {
namespace {

/// The demo scene with its true maps, in host memory.
struct KnownScene {
    KnownScene(Size size, DisparityRange depth) : range(depth) {
        const DemoScene scene(size, range);
        eyes = demo_eyes(scene, 1);
        for (int eye : {0, 1}) scene.draw_disparity(1, {float(eye)}, truth[eye].resize(Memory::host, size));
    }

    DisparityRange range;
    Eyes eyes;
    Image<Disparity> truth[2];
};

/// Returns the eyes with their maps, as the first frame of a shot.
Frame estimated(Estimator& estimator, Frame frame, DisparityRange range, const StereoSettings& settings) {
    frame.range = range;
    estimator.estimate(frame, {}, settings);
    return frame;
}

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
    const KnownScene shot({333, 187}, {-6, 17});
    Estimator estimator(device);
    int way = 0;
    for (const StereoSettings& settings : every_way()) {
        SCOPED_TRACE(way++);
        const Frame frame = estimated(estimator, shot.eyes.frame_on(device), shot.range, settings);
        const DisparityPair maps = frame.maps();
        EXPECT_LT(share_wrong(maps.left, shot.truth[0]), 0.2);
        EXPECT_LT(share_wrong(maps.right, shot.truth[1]), 0.2);
    }
}

TEST_P(Estimate, TheLearnedRefinementWorksInEveryWayAndMendsMoreOverall) {
    const KnownScene shot({333, 187}, {-6, 17});
    Estimator estimator(device);
    double totals[2] = {};
    int way = 0;
    for (StereoSettings settings : every_way()) {
        SCOPED_TRACE(way++);
        for (const Refinement kind : {Refinement::rules, Refinement::learned}) {
            settings.refine.kind = kind;
            const Frame frame = estimated(estimator, shot.eyes.frame_on(device), shot.range, settings);
            for (const Side side : kSides) {
                const double wrong = share_wrong(frame.eye(side).disparity, shot.truth[int(side)]);
                EXPECT_LT(wrong, 0.2);
                totals[int(kind)] += wrong;
            }
        }
    }
    EXPECT_LT(totals[int(Refinement::learned)], 0.9 * totals[int(Refinement::rules)]);
}

TEST_P(Estimate, IsSurerWhereItIsRight) {
    const KnownScene shot({333, 187}, {0, 30});
    Estimator estimator(device);
    const Frame frame = estimated(estimator, shot.eyes.frame_on(device), shot.range, {});
    const DisparityPair maps = frame.maps();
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
        return shared_on(device, make_image(size, [=](int x, int y) { return colour_texture(2 * x + halves, y); }));
    };
    StereoSettings settings;
    settings.volume_limit = 1;
    Estimator estimator(device);
    const Frame frame = estimated(estimator, {eye(0), eye(21)}, {0, 31}, settings);
    const DisparityPair maps = frame.maps();
    for (ImageView<const Disparity> map : {maps.left, maps.right}) {
        const Image<Disparity> middle = to_host(device, map.crop({40, 20, 240, 160}));
        double error = 0;
        for (std::size_t n = 0; n < middle.size().area(); ++n) error += std::abs(middle.data()[n] / 16.0 - 10.5);
        EXPECT_LT(error / double(middle.size().area()), 0.1);
    }
}

TEST_P(Estimate, ClipsARangeWiderThanThePicture) {
    const auto eye = shared_on(device, make_image({5, 3}, [](int x, int y) { return colour_texture(x, y); }));
    Estimator estimator(device);
    for (const StereoSettings& settings : every_way()) {
        const auto map = to_host(device, estimated(estimator, {eye, eye}, {-500, 500}, settings).maps().left);
        for (int n = 0; n < 15; ++n) EXPECT_LE(std::abs(map.data()[n]), 4 * kSubpixels);
    }
}

TEST_P(Estimate, DerivesAndFillsWhatGivenMapsLack) {
    const KnownScene shot({333, 187}, {-6, 17});
    const auto holed = make_image(shot.truth[0].size(), [&](int x, int y) {
        return (x + y) % 17 == 0 ? kUnknownDisparity : shot.truth[0](x, y);
    });
    Frame frame = shot.eyes.frame_on(device);
    frame.eye(Side::left).disparity = shared_on(device, holed);
    Estimator estimator(device);
    estimator.estimate(frame, {}, {});
    const DisparityPair maps = frame.maps();
    EXPECT_LT(share_wrong(maps.left, shot.truth[0]), 0.01);
    EXPECT_LT(share_wrong(maps.right, shot.truth[1]), 0.05);
}

TEST_P(Estimate, HoldsNoMoreMemoryAfterManyChangesOfMatcherAndRange) {
    const KnownScene shot({97, 61}, {0, 9});
    Estimator estimator(device);
    const Frame eyes = shot.eyes.frame_on(device);
    StereoHistory history;
    const auto go_round = [&] {
        for (const StereoSettings& settings : every_way()) {
            for (int last : {9, 80}) {
                Frame frame = eyes;
                frame.range = {-last, last};
                history = estimator.estimate(frame, history, settings);
            }
        }
        return MemoryClaim::total(device.memory());
    };
    const std::size_t first = go_round();
    EXPECT_GT(first, 0u);
    EXPECT_EQ(go_round(), first);
}

TEST(EstimateOnCuda, EqualsTheCpu) {
    SKIP_WITHOUT_CUDA();
    const Device cpu = Device::cpu();
    const Device cuda = Device::cuda();
    for (Size size : {Size{97, 61}, Size{333, 187}, Size{1920, 1080}}) {
        const KnownScene scene(size, {-size.width / 50, size.width / 22});
        Estimator on_cpu(cpu);
        Estimator on_cuda(cuda);
        for (const StereoSettings& settings : every_way()) {
            if (size.width > 1000 && settings.volume_limit > 1 && !(settings == StereoSettings{})) continue;
            const Frame of_cpu = estimated(on_cpu, scene.eyes.frame_on(cpu), scene.range, settings);
            const Frame of_cuda = estimated(on_cuda, scene.eyes.frame_on(cuda), scene.range, settings);
            const DisparityPair expected = of_cpu.maps(), actual = of_cuda.maps();
            EXPECT_TRUE(same_pixels(to_host(cuda, actual.left), to_host(cpu, expected.left)));
            EXPECT_TRUE(same_pixels(to_host(cuda, actual.right), to_host(cpu, expected.right)));
            EXPECT_TRUE(same_pixels(to_host(cuda, actual.confidence.left), to_host(cpu, expected.confidence.left)));
        }
    }
}

}  // namespace
}  // namespace midview
