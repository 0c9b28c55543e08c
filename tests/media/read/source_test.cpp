#include <gmock/gmock.h>

#include "media/demo/demo_scene.hpp"
#include "media/file_names.hpp"
#include "media/formats/map_files.hpp"
#include "media/formats/still.hpp"
#include "media/read/sound.hpp"
#include "media/read/source.hpp"
#include "media/write/sink.hpp"
#include "tests/support/clips.hpp"

namespace midview {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

class Sources : public testing::Test {
protected:
    /// Writes a sequence in which each picture's red level is its number, and returns its name.
    std::string sequence(const std::string& name, int first, int count) const {
        for (int number = first; number < first + count; ++number) {
            write_still(numbered_or_same(folder / name, number), plain_picture(kSize, {Grey(number), 0, 0}));
        }
        return folder / name;
    }

    std::string maps(const std::string& name, int count, Size size = kSize) const {
        for (int number = 0; number < count; ++number) {
            write_disparity(numbered_or_same(folder / name, number),
                            make_image(size, [&](int, int) { return Disparity(number); }));
        }
        return folder / name;
    }

    static constexpr Size kSize = {8, 4};
    const ScratchFolder folder;
    SourceSettings settings;
};

TEST_F(Sources, ASequenceStartsAtZeroOrOneAndSeeks) {
    settings.frames = {2, 9};
    const auto source =
        open_source({sequence("l%03d.png", 1, 12), sequence("r%03d.png", 1, 12)}, settings, Device::cpu());
    EXPECT_EQ(source->info().frame_count, 12);
    EXPECT_EQ(source->info().first_number, 1);
    EXPECT_EQ(to_rgb_frame(source->next()).right(0, 0).r, 3);
    EXPECT_FALSE(source->next()->starts_shot);
    for (const int target : {7, 0, 8}) {
        source->seek(target);
        const RgbFrame result = to_rgb_frame(source->next());
        EXPECT_EQ(result.frame->index, target);
        EXPECT_TRUE(result.frame->starts_shot);
        EXPECT_EQ(result.right(0, 0).r, target + 1);
    }
    EXPECT_EQ(source->next(), nullptr);
    EXPECT_TRUE(source->ended());
    source->seek(0);
    EXPECT_EQ(source->next()->index, 0);
}

TEST_F(Sources, AGapInASequenceIsReported) {
    const std::string name = sequence("a%02d.png", 0, 5);
    std::filesystem::remove(folder / "a03.png");
    EXPECT_THAT(failure_of([&] { read_frames({name, name}); }), AllOf(HasSubstr("gap"), HasSubstr("a03.png")));
    settings.frames.end = 3;
    EXPECT_EQ(read_frames({name, name}, settings).size(), 3u);
}

TEST_F(Sources, AFailureComesAfterTheFramesBeforeIt) {
    const std::string name = sequence("a%d.png", 0, 3);
    write_file(folder / "a2.png", "");
    const auto source = open_source({name, name}, settings, Device::cpu());
    EXPECT_EQ(source->next()->index, 0);
    EXPECT_EQ(source->next()->index, 1);
    EXPECT_THAT(failure_of([&] { source->next(); }), HasSubstr("a2.png"));
}

TEST_F(Sources, EyesOfDifferentSizesAreRefused) {
    write_still(folder / "b.png", smooth_picture({9, 4}));
    EXPECT_THAT(failure_of([&] {
                    read_frames({sequence("a.png", 0, 1), folder / "b.png"});
                }),
                AllOf(HasSubstr("a.png is 8x4"), HasSubstr("b.png is 9x4")));
}

TEST_F(Sources, AlternatingFramesPairUpAndSwap) {
    settings = with_layout(Layout::frames);
    settings.swap_eyes = true;
    settings.frames.first = 1;
    const std::vector<RgbFrame> frames = read_frames({sequence("a%d.png", 0, 7)}, settings);
    ASSERT_EQ(frames.size(), 2u);
    EXPECT_EQ(frames[0].left(0, 0).r, 3);
    EXPECT_EQ(frames[0].right(0, 0).r, 2);
}

TEST_F(Sources, ContentIsTheLastHintAndIsSampledPastABlankStart) {
    const auto guess = [](ImageView<const Rgb> picture) {
        return picture(0, 0).r < 20 ? Arrangement::undecided : Arrangement::top_bottom;
    };
    const auto source = open_source({sequence("a%d.png", 0, 30)}, settings, Device::cpu(), guess);
    EXPECT_EQ(source->info().layout + source->info().layout_origin, "tbcontent");
    EXPECT_EQ(to_rgb_frame(source->next()).left(0, 0).r, 0);
    EXPECT_EQ(open_source({sequence("b-lr.png", 40, 1)}, settings, Device::cpu(), guess)->info().layout, "sbs");
    EXPECT_EQ(open_source({folder / "b-lr.png"}, with_layout(Layout::rows), Device::cpu(), guess)->info().layout,
              "rows");
    settings.allow_flat = true;
    EXPECT_EQ(open_source({folder / "a0.png"}, settings, Device::cpu(), guess)->info().eye, kSize);
}

TEST_F(Sources, ACutStartsAShotButAPanOrAFadeDoesNot) {
    const Image<Rgb> scenes[] = {smooth_picture({120, 48}, 0), smooth_picture({120, 48}, 2)};
    const int scene[] = {0, 0, 0, 1, 1}, pan[] = {0, 5, 5, 5, 5}, dimming[] = {1, 1, 2, 1, 1};
    for (int index = 0; index < 5; ++index) {
        write_still(numbered_or_same(folder / "a%d.png", index), make_image({96, 48}, [&](int x, int y) {
                        const Grey level = Grey(scenes[scene[index]](x + pan[index], y).g / dimming[index]);
                        return Rgb{level, level, level};
                    }));
    }
    std::vector<bool> starts;
    for (const RgbFrame& result : read_frames({folder / "a%d.png", folder / "a%d.png"})) {
        starts.push_back(result.frame->starts_shot);
    }
    EXPECT_THAT(starts, ElementsAre(true, false, false, true, false));
}

TEST_F(Sources, AFlatPassageIsAShotOfItsOwn) {
    const Image<Rgb> scene = smooth_picture({120, 48});
    const int disparity[] = {6, 5, 0, 0, 6, 8};
    for (int index = 0; index < 6; ++index) {
        write_still(numbered_or_same(folder / "a%d-lr.jpg", index), make_image({192, 48}, [&](int x, int y) {
                        return scene(x < 96 ? x : x - 96 + disparity[index], y);
                    }));
    }
    std::vector<bool> starts;
    for (const RgbFrame& result : read_frames({folder / "a%d-lr.jpg"})) starts.push_back(result.frame->starts_shot);
    EXPECT_THAT(starts, ElementsAre(true, false, true, false, true, false));
}

TEST_F(Sources, ExternalMapsComeWithTheirFrames) {
    const std::string name = sequence("a%d.png", 0, 3);
    settings.disparity_files = {maps("m%d.pfm", 3)};
    const std::vector<RgbFrame> frames = read_frames({name, name}, settings);
    EXPECT_EQ((*frames.at(2).frame->left_disparity)(0, 0), 2);
    EXPECT_EQ(frames[2].frame->right_disparity, nullptr);

    settings.disparity_files.push_back(maps("few%d.png", 2));
    EXPECT_THAT(failure_of([&] { read_frames({name, name}, settings); }), HasSubstr("number of maps is 2"));
    settings.disparity_files = {maps("wide%d.pfm", 3, {9, 4})};
    EXPECT_THAT(failure_of([&] { read_frames({name, name}, settings); }), HasSubstr("the map is 9x4"));
}

TEST_F(Sources, AVideoWithTooFewOrTooManyMapsIsRefusedAtOnce) {
    for (const std::string& name : {folder / "a.mp4", folder / "a.mkv"}) {
        Sink sink(name, {}, {}, Device::cpu());
        for (int index = 0; index < 9; ++index) sink.write(smooth_picture(kSize), {index, index / 30.0, 1 / 30.0});
        sink.finish();
        const auto refusal = [&] { return failure_of([&] { open_source({name, name}, settings, Device::cpu()); }); };
        settings = {};
        settings.disparity_files = {maps("many%d.pfm", 10)};
        EXPECT_THAT(refusal(), HasSubstr("fewer frames than the 10"));
        settings.disparity_files = {maps("right%d.pfm", 9)};
        EXPECT_EQ(read_frames({name, name}, settings).size(), 9u);
        settings.disparity_files = {maps("few%d.pfm", 8)};
        EXPECT_THAT(refusal(), HasSubstr("more frames than the 8"));
        settings.frames.end = 8;
        EXPECT_EQ(read_frames({name, name}, settings).size(), 8u);
    }
}

TEST_F(Sources, TheDemoShowsItsScene) {
    settings.demo_size = {64, 36};
    settings.frames = {30, 31};
    const auto source = open_source({"demo"}, settings, Device::cpu());
    Image<Rgb> expected(settings.demo_size);
    source->info().demo->draw(1, {1}, expected);
    EXPECT_TRUE(same_pixels(to_rgb_frame(source->next()).right, expected));
}

TEST(SoundCursor, FollowsTheClockThroughJitterAndJumps) {
    SKIP_WITHOUT_FFMPEG();
    const ScratchFolder folder;
    // Each sample's value is a tenth of its time in seconds.
    shell(folder,
          "ffmpeg -f lavfi -i color=s=48x16:d=8:r=5 -f lavfi -i 'aevalsrc=t/10|t/10:d=8:s=44100' -g 5 "
          "-c:a pcm_f32le sbs.mkv");
    constexpr int kRate = 48000;
    SoundCursor cursor(open_source({folder / "sbs.mkv"}, {}, Device::cpu())->info().open_sound({}), kRate);
    const auto heard_at = [&](double time) {
        std::vector<float> block(std::size_t(kRate) / 100 * SoundCursor::kChannels, -1.0f);  // Not silence.
        cursor.read(time, block);
        return 10.0 * block.front();
    };
    for (const double time : {0.5, 1.5, 7.0, 2.25}) EXPECT_NEAR(heard_at(time), time, 0.002);
    for (int step = 1; step < 50; ++step) {
        const double time = 2.25 + step * 0.01;
        EXPECT_NEAR(heard_at(time + (step % 2 ? 0.02 : -0.02)), time, 0.002);
    }
    EXPECT_EQ(heard_at(9), 0);
    EXPECT_NEAR(heard_at(1), 1, 0.002);
}

}  // namespace
}  // namespace midview
