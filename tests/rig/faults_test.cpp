// Footage that is not as it should be: what the rig stage mends, and what it warns of.
#include <gmock/gmock.h>

#include "core/log.hpp"
#include "rig/rig.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/eyes.hpp"

namespace midview {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr Size kSize{400, 240};
/// By then the features have been matched again.
constexpr int kFramesToNotice = 10;

Eyes scene() {
    return demo_eyes(DemoScene(kSize, {2, 34}), 0);
}

Eyes flipped(Eyes eyes, Flip flip) {
    Image<Rgba>& eye = flip.eye == Side::left ? eyes.left : eyes.right;
    eye = remapped(eye, [&](Point p) { return Point{flip.horizontal ? -p.x : p.x, flip.vertical ? -p.y : p.y}; });
    return eyes;
}

class RigFaults : public OnEachDevice {
protected:
    Frame start(const Eyes& eyes) {
        rig.emplace(device);
        history.reset();
        warnings.clear();
        return go_on(eyes, 1);
    }

    Frame go_on(const Eyes& eyes, int frames) {
        const LogRedirect redirect([&](Severity, std::string_view message) { warnings.emplace_back(message); });
        Frame frame;
        for (int count = 0; count < frames; ++count) rig->correct(frame = eyes.frame_on(device), history, settings);
        return frame;
    }

    std::optional<Rig> rig;
    RigSettings settings;
    std::optional<RigHistory> history;
    std::vector<std::string> warnings;
};
ON_EACH_DEVICE(RigFaults);

TEST_P(RigFaults, SoundOrEmptyPicturesDrawNoWarning) {
    for (const Eyes& eyes : {scene(), blank_eyes(kSize), blank_eyes(kSize, 255)}) {
        start(eyes);
        EXPECT_THAT(warnings, IsEmpty());
    }
    Eyes tinted_pair = scene();
    tinted_pair.right = tinted(tinted_pair.right, {0.7f, 0.8f, 0.85f});
    start(tinted_pair);
    EXPECT_THAT(warnings, IsEmpty());
}

TEST_P(RigFaults, AFlippedEyeIsFlippedBackAndNamed) {
    const Eyes sound = scene();
    for (const Side eye : kSides) {
        for (const Flip flip : {Flip{eye, true, false}, Flip{eye, false, true}, Flip{eye, true, true}}) {
            const Frame frame = start(flipped(scene(), flip));
            EXPECT_EQ(option_text(rig->report().flip), option_text(flip));
            EXPECT_TRUE(same_pixels(to_host(device, frame.pair().left), sound.left));
            EXPECT_TRUE(same_pixels(to_host(device, frame.pair().right), sound.right));
            EXPECT_THAT(warnings, ElementsAre(HasSubstr(flip.vertical ? "upside down" : "mirrored")));
        }
    }
}

TEST_P(RigFaults, AFlipIsFoundAfterAFadeInAndEndsWithItsShot) {
    start(blank_eyes(kSize));
    go_on(flipped(scene(), {.vertical = true}), kFramesToNotice);
    EXPECT_EQ(rig->report().flip, Flip{.vertical = true});
    history.reset();
    go_on(scene(), 1);
    EXPECT_EQ(rig->report().flip, Flip{});
}

TEST_P(RigFaults, AStatedFlipIsObeyed) {
    settings.flip = {Side::left, true};
    EXPECT_TRUE(same_pixels(to_host(device, start(flipped(scene(), *settings.flip)).pair().left), scene().left));
    EXPECT_THAT(warnings, IsEmpty());
    settings.flip.emplace();
    start(flipped(scene(), {.vertical = true}));
    EXPECT_EQ(rig->report().flip, Flip{});
}

TEST_P(RigFaults, AnEyeThatIsBlownOutOrBlankIsNamedOnce) {
    for (const float gain : {2.5f, 4.0f, 100.0f}) {
        Eyes eyes = scene();
        eyes.right = tinted(eyes.right, {gain, gain, gain});
        start(eyes);
        history.reset();
        go_on(eyes, 1);
        EXPECT_THAT(warnings, ElementsAre(HasSubstr("right eye is overexposed"))) << gain;
    }
    start({blank_eyes(kSize, 5).left, scene().right});
    EXPECT_THAT(warnings, ElementsAre(HasSubstr("left eye is blank")));
}

TEST_P(RigFaults, AnEyeIsUnderexposedOnlyBeyondTheReachOfColourMatching) {
    start({scene().left, tinted(scene().right, {0.3f, 0.3f, 0.3f})});
    EXPECT_THAT(warnings, IsEmpty());
    start({scene().left, tinted(scene().right, {0.15f, 0.15f, 0.15f})});
    EXPECT_THAT(warnings, ElementsAre(HasSubstr("right eye is underexposed")));
}

TEST_P(RigFaults, AnEyeOfAnotherSceneIsNamedWhileItLasts) {
    start({scene().left, bands(kSize, {0}).right});
    EXPECT_THAT(warnings, ElementsAre(HasSubstr("different scenes")));
    go_on(scene(), kFramesToNotice);
    EXPECT_THAT(faults_in(rig->report()), IsEmpty());
}

TEST_P(RigFaults, StrongLensDistortionIsNamedAndToeInIsNot) {
    const auto through = [](auto lens) {
        const Eyes eyes = bands(kSize, {4, 44, 8, 40, 4, 44, 8, 40});
        return Eyes{remapped(eyes.left, [&](Point p) { return lens(p, -1.0f); }),
                    remapped(eyes.right, [&](Point p) { return lens(p, 1.0f); })};
    };
    start(through([](Point p, float /*side*/) {
        const float scale = (1 + 0.4f * (p.x * p.x + p.y * p.y) / (200 * 200 + 120 * 120)) / 1.4f;
        return Point{p.x * scale, p.y * scale};
    }));
    EXPECT_THAT(warnings, ::testing::Contains(HasSubstr("barrel distortion")));
    start(through([](Point p, float side) {
        const float scale = 1 + side * 0.03f * p.x / 200;
        return Point{p.x / scale, p.y / scale};
    }));
    EXPECT_EQ(rig->report().distortion, 0);
}

}  // namespace
}  // namespace midview
