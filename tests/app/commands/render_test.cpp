#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <sstream>

#include "core/trace/trace_file.hpp"
#include "media/formats/still.hpp"
#include "tests/support/clips.hpp"

namespace midview {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::Pointwise;

class Render : public testing::Test {
protected:
    Render() {
        write_still(folder / "l.png", left);
        write_still(folder / "r.png", left);
    }

    static std::string render(const std::string& arguments) {
        return "\"$MIDVIEW\" render --preset fast --renderer cpu --backend cpu " + arguments;
    }

    std::vector<double> numbers(const std::string& command) const {
        std::istringstream text(shell(folder, command));
        return {std::istream_iterator<double>(text), {}};
    }
    std::vector<double> frame_times(const std::string& name) const {
        return numbers("ffprobe -select_streams v -show_entries frame=pts_time " + name);
    }

    /// Writes a two-second film that drops from 30 to 10 frames a second, with a flash and a beep at 1.5 s, and two
    /// audio tracks.
    void make_flash_and_beep() const {
        shell(
            folder,
            R"sh(ffmpeg -f lavfi -i "color=s=192x48:r=30:d=2,geq='16+219*eq(N,45)':128:128,select='lt(n,30)+not(mod(n,3))'" \
            -f lavfi -i "aevalsrc='between(t,1.5,1.6)*sin(6000*t)':d=2:s=48000" -map 0 -map 1 -map 1 -fps_mode vfr -g 8 \
            -c:a:0 aac -c:a:1 pcm_s16le -metadata:s:a:1 language=fra sbs.mov)sh");
    }

    double flash_time(const std::string& name) const {
        const std::string levels =
            shell(folder, "ffmpeg -i " + name + " -fps_mode passthrough -s 1x1 -pix_fmt gray -f rawvideo -");
        const auto bright = std::ranges::find_if(levels, [](Grey level) { return level > 128; });
        return frame_times(name).at(bright - levels.begin());
    }

    double beep_time(const std::string& name, int track) const {
        const std::string samples =
            shell(folder, fmt::format("ffmpeg -copyts -i {} -map 0:a:{} -ac 1 -f u8 "
                                      "-af aresample=8000:first_pts=0:min_comp=0.001:min_hard_comp=0.001 -",
                                      name, track));
        return double(std::ranges::find_if(samples, [](Grey level) { return level > 170; }) - samples.begin()) / 8000;
    }

    const ScratchFolder folder;
    const Image<Rgb> left = smooth_picture({64, 48});
};

TEST_F(Render, WritesAStillUnderExactlyItsName) {
    std::filesystem::rename(folder / "l.png", folder / "-l.png");
    shell(folder, render("--position 0 -o 'é 100%.PNG' -- -l.png r.png"));
    EXPECT_TRUE(same_pixels(read_still(folder / "é 100%.PNG"), left));
}

TEST_F(Render, APhotographSwingsAsAFilm) {
    shell(folder, render("demo --demo-size 64x36 --display sbs -o sbs.png"));
    shell(folder,
          render("sbs.png --sweep --auto-depth off --sweep-period 0.4 --sequence-rate 10 --trace t.csv -o a%d.png; ") +
              render("sbs.png --position 1 -o right.png"));
    EXPECT_EQ(read_trace(folder / "t.csv").find(kFrameTimeLabel)->samples.size(), 4u);
    EXPECT_THAT(folder.names(), AllOf(Contains("a3.png"), Not(Contains("a4.png"))));
    EXPECT_TRUE(same_pixels(read_still(folder / "a1.png"), read_still(folder / "right.png")));
    EXPECT_FALSE(same_pixels(read_still(folder / "a3.png"), read_still(folder / "right.png")));
}

TEST_F(Render, APhotographsSweepEndsWithACountOfItsFrames) {
    const Outcome outcome = run_shell(folder, render("l.png r.png --sweep --frames 0:3 -o a%d.png"));
    EXPECT_THAT(outcome.err, HasSubstr("3 frames to a%d.png in "));
}

TEST_F(Render, APartOfASequenceMayStartAfterAGap) {
    for (const char* name : {"s0.png", "s2.png", "s3.png"}) write_still(folder / name, left);
    shell(folder, render("s%d.png s%d.png --frames 2: -o a%d.png"));
    EXPECT_THAT(folder.names(), AllOf(Not(Contains("a0.png")), Contains("a2.png"), Contains("a3.png")));
}

TEST_F(Render, ABadCallGetsOneMessageAndLeavesNothing) {
    write_file(folder / "empty.png", "");
    write_still(folder / "wide.png", smooth_picture({70, 48}));
    const std::vector<std::string> before = folder.names();
    const std::tuple<const char*, int, const char*> cases[] = {{"l.png absent.png -o a.png", 1, "absent.png"},
                                                               {"empty.png r.png -o a.mp4", 1, "empty.png"},
                                                               {"l.png wide.png -o a.png", 1, "differ in size"},
                                                               {"l.png r.png -o no/a.png", 1, "no/a.png"},
                                                               {"l.png r.png -o a.png --frames 3:4", 1, "frame 3"},
                                                               {"l.png r.png", 2, "-o"},
                                                               {"l.png r.png -o a.doc", 2, "a.doc"},
                                                               {"l.png r.png -o ./r.png", 2, "is an input"},
                                                               {"l.png r.png -o a.png --position nan", 2, "--position"},
                                                               {"l.png r.png -o a.png --frames 4:3", 2, "--frames"}};
    for (const auto& [arguments, code, cause] : cases) {
        const Outcome outcome = run_shell(folder, render(arguments));
        EXPECT_EQ(outcome.exit_code, code) << arguments;
        EXPECT_THAT(outcome.err, AllOf(HasSubstr("error: "), HasSubstr(cause)));
        EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1) << outcome.err;
    }
    EXPECT_EQ(folder.names(), before);
}

TEST_F(Render, ColourBarsComeBackWithinTwoLevels) {
    SKIP_WITHOUT_FFMPEG();
    const auto level = [](int on) { return Grey(on ? 191 : 40); };
    const auto bars = make_image({512, 64}, [&](int x, int) {
        return Rgb{level(x & 32), level(x & 64), level(x & 128)};
    });
    write_still(folder / "bars.png", bars);
    for (const char* coding : {"bt709:out_range=tv -colorspace bt709 -pix_fmt yuv420p",
                               "bt601:out_range=pc -colorspace smpte170m -pix_fmt yuvj420p"}) {
        shell(folder,
              fmt::format("ffmpeg -y -i bars.png -vf scale=flags=accurate_rnd:out_color_matrix={} -qp 0 sbs.mp4; {}; "
                          "ffmpeg -y -i a.mp4 -sws_flags accurate_rnd+full_chroma_int a.png",
                          coding, render("sbs.mp4 --position 0 -o a.mp4")));
        const Image<Rgb> result = read_still(folder / "a.png");
        for (int x = 16; x < 256; x += 32) {
            for (const auto channel : {&Rgb::r, &Rgb::g, &Rgb::b}) {
                EXPECT_NEAR(result(x, 32).*channel, bars(x, 32).*channel, 2) << coding << " at " << x;
            }
        }
    }
    EXPECT_EQ(
        shell(folder, "ffprobe -show_entries stream=color_range,color_space,color_transfer,color_primaries a.mp4"),
        "tv\nbt709\nbt709\nbt709\n");
}

TEST_F(Render, AFlashAndABeepStayTogetherThroughAChangeOfRate) {
    SKIP_WITHOUT_FFMPEG();
    make_flash_and_beep();
    for (const std::string name : {"a.mp4", "a.mkv", "a.webm"}) {
        shell(folder, render("sbs.mov -o " + name));
        for (const int track : {0, 1}) EXPECT_NEAR(beep_time(name, track), flash_time(name), 0.01) << name << track;
    }
    EXPECT_THAT(frame_times("a.mp4"), Pointwise(DoubleNear(1e-4), frame_times("sbs.mov")));
    EXPECT_THAT(shell(folder, "ffprobe -show_entries stream_tags=language a.mkv"), HasSubstr("fra"));

    shell(folder, render("sbs.mov --frames 32:38 -o part.mp4"));
    EXPECT_NEAR(flash_time("part.mp4"), 0.3, 1e-3);
    EXPECT_NEAR(beep_time("part.mp4", 0), 0.3, 0.01);
    shell(folder, "ffmpeg -i sbs.mov -map 0 -c copy -f nut - | " + render("- --layout sbs -o piped.mkv"));
    EXPECT_NEAR(beep_time("piped.mkv", 1), flash_time("piped.mkv"), 0.01);
}

TEST_F(Render, ChunksJoinWithNoLostOrDoubledFrame) {
    SKIP_WITHOUT_FFMPEG();
    if (!has_program("parallel")) GTEST_SKIP() << "GNU parallel is not installed";
    shell(folder, render("demo --demo-size 96x54 --display sbs --frames 0:36 -o film.mp4"));
    // This is the recipe of docs/outputs.md.
    shell(folder, R"sh(options='--preset balanced --renderer cpu --backend cpu --no-audio --quality 100'
        "$MIDVIEW" render film.mp4 $options -o whole.mp4
        seq -w 0 12 35 | HOME=. parallel -j2 "$MIDVIEW" render film.mp4 $options --frames '{}:$((10#{}+12))' -o chunk{}.mp4
        printf "file '%s'\n" chunk*.mp4 > chunks.txt
        ffmpeg -f concat -i chunks.txt -i film.mp4 -map 0:v -map '1:a?' -c copy joined.mp4)sh");
    EXPECT_THAT(frame_times("joined.mp4"), Pointwise(DoubleNear(1e-3), frame_times("film.mp4")));
    const std::vector<RgbFrame> pairs = read_frames({folder / "whole.mp4", folder / "joined.mp4"});
    ASSERT_EQ(pairs.size(), 36u);
    for (const RgbFrame& pair : pairs) EXPECT_GT(psnr(pair.left, pair.right), 35) << pair.frame->index;
}

TEST_F(Render, AChunkWarmsUpOnTheFramesBeforeIt) {
    const std::string demo = render("demo --demo-size 96x54 --preset balanced ");
    shell(folder, demo + "--frames 0:7 -o whole%d.png; " + demo + "--frames 6:7 -o chunk%d.png");
    EXPECT_TRUE(same_pixels(read_still(folder / "chunk6.png"), read_still(folder / "whole6.png")));
    EXPECT_FALSE(std::filesystem::exists(folder / "chunk5.png"));
}

TEST_F(Render, AChunkOfALongShotEqualsASingleRun) {
    const std::string demo = render("demo --demo-size 64x36 --preset balanced --auto-depth on --display sbs ");
    shell(folder, "mkdir whole; " + demo + "--frames 0:520 -o whole/%d.png; " + demo + "--frames 515:520 -o %d.png; " +
                      demo + "--frames 515:520 --warm-up 5 -o rough%d.png");
    for (const std::string name : {"515.png", "519.png"}) {
        EXPECT_TRUE(same_pixels(read_still(folder / name), read_still(folder / ("whole/" + name)))) << name;
    }
    EXPECT_FALSE(same_pixels(read_still(folder / "rough515.png"), read_still(folder / "515.png")));
    EXPECT_THAT(run_shell(folder, demo + "--frames 540:541 -o %d.png").err, HasSubstr("frames 480 to 539"));
}

TEST_F(Render, ARenewedHistoryFadesIn) {
    // With no warm-up, a run that starts on frame 480 shows the history that replaces the other at frame 500.
    const std::string demo = render("demo --demo-size 96x54 --preset balanced --warm-up 0 ");
    shell(folder, demo + "--frames 470:501 -o old%d.png; " + demo + "--frames 480:501 -o new%d.png");
    const auto agreement = [&](int frame) {
        return psnr(read_still(folder / fmt::format("old{}.png", frame)),
                    read_still(folder / fmt::format("new{}.png", frame)));
    };
    EXPECT_LT(agreement(488), 55);
    EXPECT_GT(agreement(499), agreement(488) + 12);
    EXPECT_TRUE(same_pixels(read_still(folder / "old500.png"), read_still(folder / "new500.png")));
}

TEST_F(Render, WithNothingLeftToMeasureAChunkNeedsNoWarmUp) {
    const std::string demo = render(
        "demo --demo-size 96x54 --preset balanced --align 0.5 --colour-match off "
        "--range 0:7 --steadiness 0 --warm-up 0 ");
    shell(folder, demo + "--frames 0:12 -o whole%d.png; " + demo + "--frames 11:12 -o chunk%d.png");
    EXPECT_TRUE(same_pixels(read_still(folder / "chunk11.png"), read_still(folder / "whole11.png")));
}

TEST_F(Render, ASignalOrAFullDiskLeavesAPlayablePartial) {
    const std::string endless = render("demo --demo-size 64x36 --frames 0:1000000 --quality 100 -o a.mp4");
    const auto signalled = [&](const char* signal) {
        return fmt::format(
            "set -m; rm -f log; {} 2>log & until grep -qs ' of ' log; do kill -0 $!; sleep 0.02; done; "
            "kill -{} $!; wait $!",
            endless, signal);
    };
    write_file(folder / "a.mp4", "old");
    for (const std::string& command :
         {signalled("INT"), signalled("TERM"), signalled("HUP"), "ulimit -f 32; " + endless}) {
        EXPECT_EQ(run_shell(folder, command).exit_code, 1) << command;
        EXPECT_EQ(read_file(folder / "a.mp4"), "old");
        EXPECT_FALSE(read_frames({folder / "a.partial.mp4", folder / "a.partial.mp4"}).empty());
        std::filesystem::remove(folder / "a.partial.mp4");
        EXPECT_THAT(folder.names(), ElementsAre("a.mp4", "l.png", "log", "r.png"));
    }
}

TEST_F(Render, AClosedStderrDoesNotStopAnExport) {
    const std::string film = render("demo --demo-size 64x36 --frames 0:5 -o ");
    shell(folder, "exec 3> >(true); wait $!; env --default-signal=PIPE " + film + "a.mp4 2>&3; " + film + "b.mp4 2>&-");
    EXPECT_EQ(read_frames({folder / "a.mp4", folder / "a.mp4"}).size(), 5u);
    EXPECT_EQ(read_file(folder / "b.mp4"), read_file(folder / "a.mp4"));
    EXPECT_THAT(folder.names(), ElementsAre("a.mp4", "b.mp4", "l.png", "r.png"));
}

TEST_F(Render, HalfSizeEyesComeBackAsSharpAsTheyWere) {
    const auto fine = make_image({96, 64}, [](int x, int y) {
        const auto level = Grey(128 + 40 * std::sin(2.6 * x) + 40 * std::sin(2.2 * y));
        return Rgb{level, level, level};
    });
    write_still(folder / "fine.png", fine);
    for (const char* layout : {"half-sbs", "half-tb"}) {
        shell(folder,
              render(fmt::format(
                  "fine.png --layout {0} --display {0} --auto-depth off --align off --colour-match off -o a.png",
                  layout)));
        EXPECT_GT(psnr(read_still(folder / "a.png"), fine), 45) << layout;
    }
}

TEST_F(Render, ADamagedInputLeavesAPlayablePartial) {
    shell(folder, render("demo --demo-size 64x36 --display sbs --frames 0:20 --codec ffv1 -o in.mkv"));
    const std::string whole = read_file(folder / "in.mkv");
    write_file(folder / "in.mkv", whole.substr(0, whole.size() / 2));
    const Outcome outcome = run_shell(folder, render("in.mkv -o a.mp4"));
    EXPECT_EQ(outcome.exit_code, 1);
    EXPECT_THAT(outcome.err, AllOf(HasSubstr("truncated"), HasSubstr("a.partial.mp4"), Not(HasSubstr("\r"))));
    EXPECT_GE(read_frames({folder / "a.partial.mp4", folder / "a.partial.mp4"}).size(), 8u);
    EXPECT_FALSE(std::filesystem::exists(folder / "a.mp4"));
}

TEST_F(Render, OneBadPhotographDoesNotStopAFolder) {
    std::filesystem::create_directory(folder / "in");
    for (const char* name : {"in/a-lr.jpg", "in/a-lr.png", "in/c-lr.PNG"})
        write_still(folder / name, side_by_side(left, left));
    write_file(folder / "in/b.jpg", "no picture");
    write_file(folder / "in/notes.txt", "none either");
    const Outcome outcome = run_shell(folder, render("in -o out --extension jpg"));
    EXPECT_EQ(outcome.exit_code, 1);
    EXPECT_THAT(outcome.err, HasSubstr("converted 3 of 4 photographs; failed: b.jpg"));
    EXPECT_EQ(shell(folder, "LC_ALL=C ls -A out"), "a-lr.jpg\na-lr.png.jpg\nc-lr.jpg\n");
    EXPECT_EQ(run_shell(folder, render("in -o in/")).exit_code, 2);
}

TEST_F(Render, AFoldersPairsGiveOneViewEach) {
    shell(folder,
          "mkdir in && cp l.png in/a_L.png && cp r.png in/a_R.png && cp l.png in/left2.png && cp r.png in/right2.png");
    shell(folder, render("in -o out"));
    EXPECT_EQ(shell(folder, "LC_ALL=C ls -A out"), "2.png\na.png\n");
    EXPECT_EQ(read_still(folder / "out/a.png").size(), left.size());
}

TEST_F(Render, TheDateIsKeptAndTheLocationOnlyOnRequest) {
    const ExifValues date = {{0x9003, {"2014:03:02 14:17:39"}}};
    ExifValues all = date;
    all[1].text = "N";
    write_still(folder / "l.png", left, 100, {{.exif = all}});
    for (const auto& [option, expected] : {std::pair{"", date}, {"--keep-location", all}, {"--no-metadata", {}}}) {
        shell(folder, render(fmt::format("l.png r.png -o a.jpg {}", option)));
        PhotoReader reader({.location = true}, "b.jpg");
        reader.read(folder / "a.jpg");
        EXPECT_EQ(reader.metadata().exif, expected) << option;
    }
}

TEST_F(Render, StillsWithTwoEyesReadBackTheRightWayRound) {
    write_still(folder / "r.png", smooth_picture(left.size(), 1));
    for (const char* display : {"sbs", "sbs --reverse-views", "half-sbs", "tb --reverse-views",
                                "half-tb --reverse-views", "rows --reverse-views", "columns"}) {
        shell(folder,
              render(fmt::format("l.png r.png --align off --colour-match off -o a.webp --display {}", display)));
        const std::vector<RgbFrame> frames = read_frames({folder / "a.webp"});
        ASSERT_EQ(frames.at(0).left.size(), left.size()) << display;
        EXPECT_GT(psnr(frames[0].left, left), psnr(frames[0].right, left) + 6) << display;
    }
}

TEST_F(Render, RealFilesNeedNoOptions) {
    SKIP_WITHOUT_DATA("formats");
    const std::pair<const char*, Size> cases[] = {{"3ds_sugarshack.mpo", {640, 480}},
                                                  {"panasonic_3d1_statue.jps", {522, 720}},
                                                  {"half_sbs_left_right.webm", {256, 144}},
                                                  {"half_tb_top_bottom.mkv", {1240, 372}}};
    for (const auto& [name, size] : cases) {
        const Outcome outcome =
            run_midview({"render", real_data("formats") + "/" + name, "--preset", "fast", "-o", folder / "a.png"});
        ASSERT_EQ(outcome.exit_code, 0) << outcome.err;
        EXPECT_EQ(read_still(folder / "a.png").size(), size) << name;
    }
}

}  // namespace
}  // namespace midview
