#include "rig/rig.hpp"

#include <gmock/gmock.h>

#include <random>

#include "core/error.hpp"
#include "tests/rig/lens_flaws.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/eyes.hpp"

namespace midview {
namespace {

constexpr Size kSize{320, 200};
constexpr Rect kInner{30, 30, 260, 140};
/// By then every measurement has been repeated and used.
constexpr int kFramesToNotice = 12;

class RigStage : public OnEachDevice {
protected:
    Frame show(const Eyes& eyes, bool starts_shot = true, int frames = 1) {
        if (!rig) rig.emplace(device);
        if (starts_shot) history.reset();
        shown = eyes.frame_on(device);
        Frame corrected;
        for (int frame = 0; frame < frames; ++frame) rig->correct(corrected = shown, history, settings);
        return corrected;
    }

    double likeness(ImageView<const Rgba> corrected, const Image<Rgba>& truth, Rect part = kInner) const {
        return psnr(to_host(device, corrected.crop(part)), truth.view().crop(part));
    }

    const RigReport& report() const { return rig->report(); }

    std::optional<Rig> rig;
    RigSettings settings;
    std::optional<RigHistory> history;
    Frame shown;
};
ON_EACH_DEVICE(RigStage);

::testing::AssertionResult covers(DisparityRange range, int min, int max, int most) {
    if (range.min < min && max < range.max && range.count() <= most && range.count() % 32 == 0) {
        return ::testing::AssertionSuccess();
    }
    return ::testing::AssertionFailure() << "the range is " << range.min << ':' << range.max;
}

Eyes flawed(Eyes eyes, float down, float degrees, float scale = 1) {
    eyes.right = tilted(eyes.right, down, degrees, scale);
    return eyes;
}

TEST_P(RigStage, LeavesACleanPairAlone) {
    const Frame corrected = show(bands(kSize, {4, 9, 15}));
    EXPECT_EQ(corrected.pair().left.data, shown.pair().left.data);
    EXPECT_EQ(corrected.pair().right.data, shown.pair().right.data);
    EXPECT_EQ(corrected.pair().size(), kSize);
    EXPECT_FALSE(report().eyes_look_swapped);
}

TEST_P(RigStage, FindsSignedAndDistantRanges) {
    for (int disparity : {-12, 0, 12})
        EXPECT_TRUE(covers(show(bands(kSize, {disparity})).range, disparity, disparity, 32));
    EXPECT_TRUE(covers(show(bands(kSize, {-12, 0, 12})).range, -12, 12, 32));
    EXPECT_TRUE(covers(show(bands({1280, 128}, {300})).range, 300, 300, 32));
    EXPECT_TRUE(covers(show(bands({1280, 128}, {-301})).range, -301, -301, 32));
}

TEST_P(RigStage, KeepsASmallNearObjectWithoutCorners) {
    Eyes eyes = bands(kSize, {3});
    for (int y = -9; y <= 9; ++y) {
        for (int x = -9; x <= 9; ++x) {
            if (x * x + y * y <= 81) eyes.left(200 + x, 90 + y) = eyes.right(130 + x, 90 + y) = {220, 60, 50, 255};
        }
    }
    EXPECT_TRUE(covers(show(eyes).range, 3, 70, 96));
}

TEST_P(RigStage, DoesNotTakeASkysShadingForDepth) {
    // The right eye's sky is 8 levels lighter, as the left eye's is 64 columns further on.
    Eyes eyes = bands(kSize, {5});
    for (int y = 0; y < 60; ++y) {
        for (int x = 0; x < kSize.width; ++x) {
            const auto sky = [&](int column) { return Grey(130 + column / 8 + y / 2); };
            eyes.left(x, y) = {sky(x), sky(x), sky(x), 255};
            eyes.right(x, y) = {sky(x + 64), sky(x + 64), sky(x + 64), 255};
        }
    }
    show(eyes);
    EXPECT_LE(report().scene.value().max, 7);
}

TEST_P(RigStage, DoesNotTakeASkysNoiseForDetail) {
    // The same sky, but with noise in each eye that makes its patches differ from those beside them.
    for (int seed = 0; seed < 4; ++seed) {
        Eyes eyes = bands(kSize, {5}, seed);
        std::mt19937 random(seed);
        for (int y = 0; y < 60; ++y) {
            for (int x = 0; x < kSize.width; ++x) {
                const auto sky = [&](int column) {
                    const auto level = Grey(40 + column / 2 + int(random() % 5));
                    return Rgba{level, level, level, 255};
                };
                eyes.left(x, y) = sky(x);
                eyes.right(x, y) = sky(x + 64);
            }
        }
        show(eyes);
        EXPECT_LE(report().scene.value().max, 7) << seed;
    }
}

TEST_P(RigStage, WarnsOnceOfARangeBeyondThePicture) {
    const auto messages = [&](DisparityRange range) {
        settings.range = range;
        ::testing::internal::CaptureStderr();
        show(blank_eyes({40, 8}));
        return ::testing::internal::GetCapturedStderr();
    };
    EXPECT_THAT(messages({40, 90}), ::testing::HasSubstr("--range 40:90"));
    EXPECT_EQ(messages({41, 90}), "");
    EXPECT_EQ(messages({39, 90}), "");
    EXPECT_THAT(messages({-90, -40}), ::testing::HasSubstr("40 px wide"));
}

TEST_P(RigStage, MeasuresFocusOnlyOnRequestAndThenSeldom) {
    Eyes eyes = bands(kSize, {5});
    show(eyes);
    EXPECT_FALSE(report().focus_mismatch);
    rig->measure_focus(shown, *history);
    const float sharp = report().focus_mismatch.value();

    eyes.right = blurred(eyes.right, 1.5);
    show(eyes, false);
    rig->measure_focus(shown, *history);
    EXPECT_EQ(report().focus_mismatch, sharp);
    show(eyes, false, 2 * kFramesToNotice);
    rig->measure_focus(shown, *history);
    EXPECT_NEAR(report().focus_mismatch.value(), 1.5, 0.2);
    show(eyes);
    EXPECT_FALSE(report().focus_mismatch);
}

TEST_P(RigStage, MeasuresAndUndoesOffsetRollAndZoom) {
    const Eyes clean = bands(kSize, {4, 9, 15});
    for (const Alignment& truth : {Alignment{3, 0.4f}, Alignment{-10, -3}, Alignment{0.5f, 0}, Alignment{10, 3, 2}}) {
        const Frame corrected = show(flawed(bands(kSize, {4, 9, 15}), truth.offset, truth.roll, 1 + truth.zoom / 100));
        ASSERT_TRUE(report().alignment);
        EXPECT_NEAR(report().alignment->offset, truth.offset, 0.05);
        EXPECT_NEAR(report().alignment->roll, truth.roll, 0.03);
        EXPECT_NEAR(report().alignment->zoom, truth.zoom, 0.1);
        EXPECT_LT(report().residual_error, 0.15);
        EXPECT_GT(likeness(corrected.pair().right, clean.right), 35);
        EXPECT_EQ(corrected.pair().left.data, shown.pair().left.data);
        EXPECT_TRUE(covers(corrected.range, 4, 15, 32));
    }
}

TEST_P(RigStage, UndoesTheKeystoneOfToeIn) {
    const Eyes clean = bands(kSize, {6});
    Eyes eyes = bands(kSize, {6});
    eyes.right = remapped(clean.right, [](Point p) {
        const float scale = 1 + 0.03f * p.x / 160;
        return Point{p.x / scale, p.y / scale};
    });
    EXPECT_GT(likeness(show(eyes).pair().right, clean.right), 33);
    EXPECT_NEAR(report().alignment->keystone_x, 3, 0.15);
}

TEST_P(RigStage, FillsWhatTheRightEyeMissedFromTheLeft) {
    const Frame corrected = show(flawed(bands(kSize, {8}), 10, 0));
    EXPECT_GT(likeness(corrected.pair().right, bands(kSize, {8}).right, {0, 194, 300, 6}), 50);
}

TEST_P(RigStage, MatchesTheRightEyesColourToTheLeft) {
    const Eyes clean = bands(kSize, {4, 9});
    for (float lift : {0.0f, 25.0f}) {
        Eyes eyes = bands(kSize, {4, 9});
        eyes.right = tinted(clean.right, {0.85f, 0.8f, 0.6f}, lift);
        EXPECT_GT(likeness(show(eyes).pair().right, clean.right), 45);
        EXPECT_NEAR(report().colour->gain[2], 1 / 0.6, 0.03);
        EXPECT_FALSE(report().realigned);
    }
}

TEST_P(RigStage, LeavesOutALiftThatIsHarmless) {
    Eyes eyes = bands(kSize, {4, 9});
    eyes.right = tinted(eyes.right, {0.8f, 0.8f, 0.8f}, 6);
    show(eyes);
    EXPECT_TRUE(report().recoloured);
    EXPECT_EQ(report().colour->lift[1], 0);
    EXPECT_NEAR(report().colour->gain[1], 1.18, 0.04);
}

TEST_P(RigStage, LeavesASlightTintAndClippedWhiteAlone) {
    Eyes eyes = bands(kSize, {4});
    eyes.right = tinted(eyes.right, {1.03f, 1, 0.97f});
    show(eyes);
    EXPECT_FALSE(report().recoloured);

    settings.colour = {.gain = {0.8f, 0.8f, 0.8f}};
    EXPECT_EQ(to_host(device, show(blank_eyes(kSize, 255)).pair().right)(9, 9), (Rgba{255, 255, 255, 255}));
    EXPECT_EQ(to_host(device, show(blank_eyes(kSize, 200)).pair().right)(9, 9), (Rgba{160, 160, 160, 255}));
}

TEST_P(RigStage, StatedValuesOverrideMeasuredOnes) {
    Eyes eyes = flawed(bands(kSize, {5}), 4, 0);
    eyes.right = tinted(eyes.right, {0.5f, 0.5f, 0.5f});
    settings.range = {-3, 20};
    settings.alignment.emplace();
    settings.colour.emplace();
    settings.bars = {.top = 10, .right = 20};
    Frame corrected = show(eyes);
    EXPECT_EQ(corrected.range, (DisparityRange{-3, 20}));
    EXPECT_EQ(corrected.content, (Rect{0, 10, 300, 190}));
    EXPECT_EQ(corrected.pair().right.data, shown.pair().right.row(10));
    EXPECT_NEAR(report().alignment->offset, 4, 0.1);

    settings.bars.reset();
    settings.alignment = {.offset = 4};
    settings.colour = {.gain = {2, 2, 2}};
    for (Resampling resampling : {Resampling::bilinear, Resampling::bicubic}) {
        settings.resampling = resampling;
        EXPECT_GT(likeness(show(eyes, false).pair().right, bands(kSize, {5}).right), 48);
    }

    settings.bars = {.top = 100, .bottom = 100};
    EXPECT_THROW(show(eyes), Error);
}

TEST_P(RigStage, BlankFramesKeepTheLastEstimate) {
    EXPECT_TRUE(covers(show(blank_eyes(kSize)).range, 0, 10, 64));
    EXPECT_FALSE(report().alignment);
    const DisparityRange range = show(flawed(bands(kSize, {40, 50}), 3, 0)).range;
    for (Grey level : {0, 128}) {
        const Frame corrected = show(blank_eyes(kSize, level), true, kFramesToNotice);
        EXPECT_EQ(corrected.range, range);
        EXPECT_EQ(corrected.pair().size(), kSize);
        EXPECT_TRUE(report().realigned);
    }
}

TEST_P(RigStage, ACutIsFollowedAtOnceAndAChangeWithinAShotSoon) {
    show(flawed(bands(kSize, {40}), 3, 0));
    EXPECT_TRUE(covers(show(bands(kSize, {-20}, 1)).range, -20, -20, 32));
    EXPECT_FALSE(report().realigned);
    EXPECT_TRUE(covers(show(bands(kSize, {-20, 45}, 1), false, kFramesToNotice).range, -20, 45, 96));
}

TEST_P(RigStage, HoldsItsCorrectionsStillThroughAShot) {
    Eyes eyes = flawed(bands(kSize, {4, 12}), 3, 0.4f);
    const Frame first = show(eyes);
    const Image<Rgba> expected = to_host(device, first.pair().right);
    show(flawed(bands(kSize, {5, 11}, 1), 3.05f, 0.4f), false, kFramesToNotice);
    const Frame later = show(eyes, false);
    EXPECT_EQ(later.range, first.range);
    EXPECT_TRUE(same_pixels(to_host(device, later.pair().right), expected));
}

TEST_P(RigStage, WidensTheRangeThatADenseMatchOverflows) {
    const Eyes eyes = bands(kSize, {10});
    const DisparityRange range = show(eyes).range;
    DepthMeter meter;
    const auto observe = [&](int near_disparity, Confidence confidence) {
        const auto map =
            make_image(kSize, [&](int, int y) { return Disparity(kSubpixels * (y > 190 ? near_disparity : 10)); });
        Frame matched = shown;
        matched.range = range;
        matched.eye(Side::left).disparity = shared_on(device, map);
        matched.eye(Side::left).confidence = shared_on(device, make_image(kSize, [&](int, int) { return confidence; }));
        EXPECT_TRUE(rig->wants_depth(*history));
        Rig::add_depth(*history, meter.measure(device, matched));
        return show(eyes, false, 2).range;
    };
    EXPECT_EQ(observe(range.max - 5, 255), range);
    EXPECT_EQ(observe(range.max, 0), range);
    EXPECT_EQ(observe(range.max, 255), (DisparityRange{range.min, range.max + 32}));
}

TEST_P(RigStage, KeepsTheRangeWhoseEndAPlainSkySettlesOn) {
    constexpr int kSkyRows = 60;
    Eyes eyes = bands(kSize, {10});
    for (Image<Rgba>* eye : {&eyes.left, &eyes.right}) {
        std::fill_n(eye->data(), kSkyRows * kSize.width, Rgba{255, 255, 255, 255});
    }
    Frame matched = show(eyes);
    const auto disparity = [&](int, int y) { return Disparity(kSubpixels * (y < kSkyRows ? matched.range.min : 10)); };
    matched.eye(Side::left).disparity = shared_on(device, make_image(kSize, disparity));
    DepthMeter meter;
    Rig::add_depth(*history, meter.measure(device, matched));
    EXPECT_EQ(show(eyes, false, 2).range, matched.range);
}

TEST_P(RigStage, NoticesSwappedEyes) {
    Eyes eyes = demo_eyes(DemoScene({480, 270}, {2, 40}), 0);
    show(eyes);
    std::swap(eyes.left, eyes.right);
    EXPECT_FALSE(report().eyes_look_swapped);
    ::testing::internal::CaptureStderr();
    show(eyes);
    EXPECT_THAT(::testing::internal::GetCapturedStderr(), ::testing::HasSubstr("--swap-eyes"));
    EXPECT_TRUE(report().eyes_look_swapped);
}

TEST_P(RigStage, FindsBarsAndMeasuresOnlyWithinThem) {
    for (Rect content : {Rect{0, 24, 320, 152}, Rect{40, 0, 240, 200}, Rect{21, 10, 280, 151}}) {
        for (Grey black : {0, 16}) {
            const Frame corrected = show(boxed(flawed(bands(kSize, {40}), 3, 0), content, black));
            EXPECT_EQ(corrected.content, content);
            EXPECT_EQ(corrected.pair().size(), content.size());
            EXPECT_TRUE(covers(corrected.range, 40, 40, 32));
            EXPECT_NEAR(report().alignment->offset, 3, 0.1);
        }
    }
}

TEST_P(RigStage, FollowsBarsThatChangeWithinAShot) {
    const Rect wide{0, 30, 320, 140};
    const Rect tall{0, 10, 320, 180};
    const Eyes eyes = bands(kSize, {5});
    show(boxed(eyes, wide));
    show(boxed(eyes, wide), false, 3);
    EXPECT_EQ(show(boxed(eyes, tall), false, 2).content, tall);
    EXPECT_EQ(show(boxed(eyes, wide), false, 4).content, tall);
    EXPECT_EQ(show(boxed(eyes, wide), false, kFramesToNotice).content, wide);
    EXPECT_EQ(show(blank_eyes(kSize)).content, wide);
}

TEST_P(RigStage, ALitObjectInTheDarkIsNotBoxedIn) {
    Eyes eyes = bands(kSize, {0});
    for (int y = 0; y < kSize.height; ++y) {
        for (int x = 0; x < kSize.width; ++x) {
            const float light = std::clamp((80 - std::hypot(float(x - 160), float(y - 100))) / 20, 0.0f, 1.0f);
            const auto level = Grey(light * float(eyes.left(x, y).g));
            eyes.left(x, y) = eyes.right(x, y) = {level, level, level, 255};
        }
    }
    EXPECT_EQ(show(eyes).pair().size(), kSize);
}

TEST_P(RigStage, TakesPicturesOfAnyShape) {
    for (Size size : {Size{1, 1}, Size{2, 300}, Size{33, 17}, Size{3000, 2}, Size{2050, 40}}) {
        const Frame corrected = show(bands(size, {1}), true, kFramesToNotice);
        EXPECT_EQ(corrected.pair().size(), size);
        EXPECT_TRUE(covers(corrected.range, 1, 1, kMaxDisparityCount));
    }
}

TEST(RigStageOnCuda, GivesTheBitsOfTheCpuOnEveryFrame) {
    SKIP_WITHOUT_CUDA();
    const Device cuda = Device::cuda();
    Rig on_cpu(Device::cpu());
    Rig on_cuda(cuda);
    std::optional<RigHistory> cpu_history, cuda_history;
    for (int part = 0; part < 2; ++part) {
        Eyes eyes = flawed(bands({701, 403}, {-7, 20 + 40 * part}, part), 3.3f + float(part), 0.7f);
        eyes.right = tinted(eyes.right, {0.9f, 0.8f, 0.7f});
        eyes = boxed(eyes, {0, 30 - 10 * part, 701, 340});
        for (int frame = 0; frame < kFramesToNotice; ++frame) {
            Frame expected = eyes.frame_on(Device::cpu()), actual = eyes.frame_on(cuda);
            on_cpu.correct(expected, cpu_history, {});
            on_cuda.correct(actual, cuda_history, {});
            ASSERT_EQ(actual.range, expected.range);
            ASSERT_EQ(actual.content, expected.content);
            ASSERT_EQ(on_cuda.report().alignment, on_cpu.report().alignment);
            ASSERT_TRUE(same_pixels(to_host(cuda, actual.pair().right), to_host(Device::cpu(), expected.pair().right)));
        }
    }
}

}  // namespace
}  // namespace midview
