// Tests of two clips that are out of step.
#include <gmock/gmock.h>

#include <cmath>

#include "media/file_names.hpp"
#include "media/formats/still.hpp"
#include "tests/support/clips.hpp"

namespace midview {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

constexpr int kFrames = 30;
constexpr int kDisparity = 6;

/// Gives where the left camera looks at an instant.
using Path = Offset (*)(int instant);

Offset shaking(int instant) {
    return {instant, grey_texture(31 * instant, 7 * instant) / 32};
}
Offset on_a_rail(int instant) {
    return {2 * instant, 0};
}
Offset speeding_up(int instant) {
    return {instant * instant / 12, 0};
}

class Sync : public testing::Test {
protected:
    /// Films both eyes as sequences. The right camera starts `delay` frames after the left.
    std::vector<std::string> film(Path path, int delay) const {
        const std::vector<std::string> names = {folder / "left%02d.png", folder / "right%02d.png"};
        for (int eye = 0; eye < 2; ++eye) {
            for (int index = 0; index < kFrames; ++index) {
                const Offset at = path(index + std::max(eye ? delay : -delay, 0));
                write_still(numbered_or_same(names[eye], index), make_image({96, 72}, [&](int x, int y) {
                                return without_alpha(colour_texture(at.x + x + eye * kDisparity, at.y + y));
                            }));
            }
        }
        return names;
    }

    std::vector<RgbFrame> read(const std::vector<std::string>& inputs, const SourceSettings& settings = {}) {
        testing::internal::CaptureStderr();
        std::vector<RgbFrame> frames = read_frames(inputs, settings);
        said = testing::internal::GetCapturedStderr();
        return frames;
    }

    static bool in_step(const RgbFrame& result) {
        for (int x = 0; x < 32; ++x) {
            if (result.left(x + kDisparity, 9) != result.right(x, 9)) return false;
        }
        return true;
    }

    const ScratchFolder folder;
    std::string said;
};

TEST_F(Sync, ClearEvidencePutsClipsInStep) {
    for (const auto& [delay, message] : {std::pair(3, "3 frames after"), std::pair(-1, "1 frame before")}) {
        const std::vector<std::string> inputs = film(shaking, delay);
        const std::vector<RgbFrame> frames = read(inputs);
        EXPECT_THAT(said, AllOf(HasSubstr(message), HasSubstr("are put in step")));
        EXPECT_EQ(std::ssize(frames), kFrames - std::abs(delay));
        const auto source = open_source(inputs, {}, Device::cpu());
        EXPECT_EQ(source->info().frame_count, kFrames - std::abs(delay));
        EXPECT_THAT(source->take_warnings(), testing::ElementsAre(HasSubstr(message)));
        EXPECT_TRUE(std::ranges::all_of(frames, in_step));
        EXPECT_TRUE(
            same_pixels(read(inputs, with(&SourceSettings::frames, {20, 21})).at(0).right, frames.at(20).right));
        EXPECT_FALSE(in_step(read(inputs, with(&SourceSettings::sync, 0)).at(0)));
        EXPECT_EQ(said, "");
    }
}

TEST_F(Sync, ClipsInStepAreLeftAlone) {
    // On the rail, the right camera sees exactly what the left one sees three frames later.
    for (const Path path : {shaking, on_a_rail, speeding_up}) {
        EXPECT_EQ(read(film(path, 0)).size(), std::size_t(kFrames));
        EXPECT_EQ(said, "");
    }
}

TEST_F(Sync, SidewaysMotionDrawsOnlyAWarning) {
    const std::vector<std::string> inputs = film(
        [](int instant) {
            return Offset{int(20 * std::sin(instant / 5.0)), 0};
        },
        2);
    EXPECT_EQ(read(inputs).size(), std::size_t(kFrames));
    EXPECT_THAT(said, AllOf(HasSubstr("may start 2 frames after"), HasSubstr("--sync=2")));
    EXPECT_TRUE(std::ranges::all_of(read(inputs, with(&SourceSettings::sync, 2)), in_step));
    EXPECT_THAT(said, Not(HasSubstr("step")));
    EXPECT_THAT(failure_of([&] { read_frames(inputs, with(&SourceSettings::sync, -kFrames)); }),
                HasSubstr("leaves no frame"));
}

TEST_F(Sync, FramesKeepTheClockOfTheSound) {
    SKIP_WITHOUT_FFMPEG();
    shell(folder, "ffmpeg -f lavfi -i color=s=32x32:r=10:d=1 -f lavfi -i sine=d=1 sound.mp4 -an silent.mp4");
    const std::tuple<const char*, const char*, int, double> cases[] = {{"sound.mp4", "silent.mp4", 3, 0.3},
                                                                       {"sound.mp4", "silent.mp4", -3, 0},
                                                                       {"silent.mp4", "sound.mp4", 3, 0},
                                                                       {"silent.mp4", "sound.mp4", -3, 0.3}};
    for (const auto& [left, right, sync, start] : cases) {
        const std::vector<RgbFrame> frames = read({folder / left, folder / right}, with(&SourceSettings::sync, sync));
        ASSERT_EQ(frames.size(), 7u) << left << sync;
        EXPECT_NEAR(frames[0].frame->time, start, 1e-6) << left << sync;
    }
}

}  // namespace
}  // namespace midview
