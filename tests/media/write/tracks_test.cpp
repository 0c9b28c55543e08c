// What a video keeps of its source besides the pictures: sound, subtitles, chapters, tags and attachments.
#include <gmock/gmock.h>

#include <thread>

#include "media/read/sound.hpp"
#include "media/write/sink.hpp"
#include "tests/support/clips.hpp"

namespace midview {
namespace {

using testing::AllOf;
using testing::DoubleNear;
using testing::HasSubstr;
using testing::Not;
using testing::Pointwise;

class CarriedTracks : public testing::Test {
protected:
    void SetUp() override { SKIP_WITHOUT_FFMPEG(); }

    /// Copies the input's eyes into a video, and returns the messages.
    std::string convert(const std::string& input, const std::string& output, FrameRange frames = {},
                        const SinkSettings& sink_settings = {}) const {
        SourceSettings settings = with_layout(Layout::sbs);
        settings.frames = frames;
        testing::internal::CaptureStderr();
        EXPECT_EQ(failure_of([&] {
                      const auto source = open_source({folder / input}, settings, Device::cpu());
                      Sink sink(folder / output, sink_settings, source->info(), Device::cpu());
                      while (const auto frame = source->next()) sink.write_eyes(*frame, *frame);
                      sink.finish(!frames.end);
                  }),
                  "");
        return testing::internal::GetCapturedStderr();
    }

    /// Joins three recordings of two seconds, with tones of 400, 800 and 1200 Hz. Each has its own options for ffmpeg.
    void join(const std::array<const char*, 3>& options) const {
        shell(folder, ": > joined.ts");
        for (int part = 0; part < 3; ++part) {
            shell(folder, fmt::format("ffmpeg -f lavfi -i testsrc=s=96x32:r=25:d=2 -f lavfi -i sine={}:d=2:r=48000 "
                                      "-pix_fmt yuv420p -c:v libx264 -g 10 -c:a aac {} -f mpegts - >> joined.ts",
                                      400 * (part + 1), options.at(part)));
        }
    }

    /// Returns the tone's frequency in the middle of each half of a second.
    std::vector<double> tones(const std::string& name) const {
        const std::string samples =
            shell(folder, "ffmpeg -i " + name + " -af aresample=8000:async=1:first_pts=0 -ac 1 -f s8 -");
        std::vector<double> hertz;
        for (std::size_t start = 1000; start + 2000 <= samples.size(); start += 4000) {
            int crossings = 0;
            for (std::size_t at = start; at < start + 2000; ++at) crossings += (samples[at] ^ samples[at + 1]) >> 7 & 1;
            hertz.push_back(2.0 * crossings);
        }
        return hertz;
    }

    static auto are_tones_from(int half_second) {
        std::vector<int> hertz;
        for (int half = half_second; half < 12; ++half) hertz.push_back(400 * (1 + half / 4));
        return Pointwise(DoubleNear(12), hertz);
    }

    void make_film_with_extras() const {
        shell(folder, R"sh(
            printf '1\n00:00:00,200 --> 00:00:01,400\nMind the <i>cônes</i>\n\n2\n00:00:01,600 --> 00:00:01,900\nBye\n' > a.srt
            printf ';FFMETADATA1\ntitle=A table\nlocation=+01.0+002.0/\n' > tags.txt
            printf '[CHAPTER]\nTIMEBASE=1/10\nSTART=%s\nEND=%s\ntitle=%s\n' 0 5 One 5 15 Two 15 20 Three >> tags.txt
            echo glyphs > font.ttf
            ffmpeg -f lavfi -i testsrc=s=96x32:r=10:d=2 -i a.srt -i tags.txt -map 0 -map 1 -map_metadata 2 \
                -pix_fmt yuv420p -c:s srt -metadata:s:s language=fra -attach font.ttf -metadata:s:t mimetype=font/ttf in.mkv)sh");
    }
    std::string subtitles(const std::string& name) const {
        return shell(folder, "ffmpeg -i " + name + " -map 0:s -f srt - | sed 's/<[/]*font[^>]*>//g'");
    }
    std::string chapters(const std::string& name) const {
        return shell(folder,
                     "ffprobe -show_entries chapter=start_time,end_time:chapter_tags=title " + name + " | xargs");
    }

    const ScratchFolder folder;
};

TEST_F(CarriedTracks, EachRecordingOfAJoinedStreamKeepsItsSoundUnderItsPictures) {
    const std::array<const char*, 3> joins[] = {{"", "", ""},
                                                {"-output_ts_offset 5000", "-output_ts_offset 9000", ""},
                                                {"-output_ts_offset 3", "-bf 0", "-output_ts_offset 1.5"},
                                                {"", "-ar 32000 -ac 2", ""},
                                                {"-c:a mp2", "-c:a mp2", "-c:a mp2"}};
    for (const auto& options : joins) {
        SCOPED_TRACE(fmt::format("{} | {} | {}", options[0], options[1], options[2]));
        join(options);
        convert("joined.ts", "a.mp4");
        EXPECT_THAT(tones("a.mp4"), are_tones_from(0));
        EXPECT_NEAR(read_frames({folder / "a.mp4"}, with_layout(Layout::sbs)).back().frame->time, 5.96, 1e-3);
        for (const int first : {25, 125}) {
            convert("joined.ts", "part.mkv", {first, {}});
            EXPECT_THAT(tones("part.mkv"), are_tones_from(first * 2 / 25)) << first;
        }
    }
}

TEST_F(CarriedTracks, AJoinedStreamFromAPipeKeepsItsSound) {
    join({"", "", ""});
    shell(folder, "mkfifo pipe");
    const std::jthread feeder([&] { shell(folder, "cat joined.ts > pipe"); });
    convert("pipe", "a.mkv");
    EXPECT_THAT(tones("a.mkv"), are_tones_from(0));
}

TEST_F(CarriedTracks, PlaybackFindsTheSoundOfAJoinedStreamAfterAnyJump) {
    constexpr int kRate = 8000;
    join({"", "", ""});
    SoundCursor cursor(
        open_source({folder / "joined.ts"}, with_layout(Layout::sbs), Device::cpu())->info().open_sound({}), kRate);
    for (const double time : {5.5, 0.5, 3.0, 5.0, 2.5}) {
        std::vector<float> block(kRate / 4 * SoundCursor::kChannels);
        cursor.read(time, block);
        int crossings = 0;
        for (std::size_t at = 2; at < block.size(); at += 2) crossings += (block[at] < 0) != (block[at - 2] < 0);
        EXPECT_NEAR(2 * crossings, 400 * (1 + int(time / 2)), 12) << time;
    }
}

TEST_F(CarriedTracks, SoundThatATransportStreamCannotHoldIsEncoded) {
    shell(folder, "ffmpeg -f lavfi -i testsrc=s=96x32:d=1 -f lavfi -i sine=400:d=1 -pix_fmt yuv420p -c:a flac in.mkv");
    EXPECT_THAT(convert("in.mkv", "a.ts"), HasSubstr("encoded as aac"));
    EXPECT_NEAR(tones("a.ts").at(0), 400, 12);
}

TEST_F(CarriedTracks, SubtitlesChaptersAndTheTitleReachEveryContainerThatHoldsThem) {
    make_film_with_extras();
    for (const std::string name : {"a.mkv", "a.mp4", "a.mov", "a.webm"}) {
        SCOPED_TRACE(name);
        const std::string messages = convert("in.mkv", name);
        EXPECT_EQ(messages.find("the attachment font.ttf") == std::string::npos, name == "a.mkv") << messages;
        EXPECT_EQ(subtitles(name), subtitles("in.mkv"));
        EXPECT_EQ(chapters(name), chapters("in.mkv"));
        EXPECT_THAT(shell(folder, "ffprobe -show_entries format_tags:stream_tags " + name),
                    AllOf(HasSubstr("A table"), HasSubstr("fra"), Not(HasSubstr("+002"))));
    }
    EXPECT_EQ(shell(folder, "ffmpeg -dump_attachment:t:0 out.ttf -i a.mkv -f null -; cat out.ttf"), "glyphs\n");
    EXPECT_THAT(convert("a.mp4", "back.mkv"), Not(HasSubstr("left out")));
    EXPECT_EQ(subtitles("back.mkv"), subtitles("in.mkv"));
    EXPECT_THAT(convert("in.mkv", "a.ts"), AllOf(HasSubstr("subtitle track 1 is left out"), HasSubstr("the chapters")));
}

TEST_F(CarriedTracks, ASequenceNamesWhatItCannotHold) {
    make_film_with_extras();
    EXPECT_THAT(convert("in.mkv", "%d.png", {0, 1}), HasSubstr("subtitles, chapters, attachments, title"));
}

TEST_F(CarriedTracks, OptionsAddTheLocationAndDropTagsAndSubtitles) {
    make_film_with_extras();
    convert("in.mkv", "a.mkv", {}, {.metadata = {.location = true}});
    EXPECT_THAT(shell(folder, "ffprobe -show_entries format_tags a.mkv"), HasSubstr("+002"));
    convert("in.mkv", "a.mkv", {}, {.subtitles = false, .metadata = {.kept = false}});
    EXPECT_THAT(shell(folder, "ffprobe -show_entries format_tags:stream=codec_type a.mkv"),
                AllOf(Not(HasSubstr("A table")), Not(HasSubstr("subtitle"))));
}

TEST_F(CarriedTracks, APartKeepsTheSubtitlesAndChaptersThatItOverlaps) {
    make_film_with_extras();
    convert("in.mkv", "a.mkv", {10, 15});
    EXPECT_THAT(subtitles("a.mkv"), AllOf(HasSubstr("00:00:00,000 --> 00:00:00,400"), Not(HasSubstr("Bye"))));
    EXPECT_EQ(chapters("a.mkv"), "0.000000 0.500000 Two\n");

    // A chunk that lasted longer than its pictures would leave a gap where chunks are joined.
    convert("in.mkv", "a.mp4", {0, 10});
    EXPECT_THAT(subtitles("a.mp4"), HasSubstr("00:00:00,200 --> 00:00:01,000"));
    EXPECT_EQ(shell(folder, "ffprobe -show_entries format=duration a.mp4"), "1.000000\n");
}

}  // namespace
}  // namespace midview
