// Tests of pipes and streams from end to end, with ffmpeg on the other side.
#include <gmock/gmock.h>

#include <csignal>

#include "tests/app/window/desktop.hpp"
#include "tests/support/clips.hpp"
#include "tests/support/sockets.hpp"

namespace midview {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr int kFrames = 12;
/// Makes a film whose frames can be told apart, with a beep at 0.2 s.
const std::string kMakeFilm =
    "ffmpeg -f lavfi -i testsrc2=s=192x48:r=25:d=0.48,hue=s=0.1 "
    "-f lavfi -i \"aevalsrc='between(t,0.2,0.3)*sin(6000*t)':d=0.48:s=48000\" -pix_fmt yuv420p sbs.mp4";
const std::string kRender = "\"$MIDVIEW\" render --preset fast --backend cpu --layout sbs --align off ";

/// Returns shell commands that wait until a program has opened the port.
std::string await_port(int port) {
    return fmt::format(
        "until grep -q '0100007F:{:04X} 0\\|00000000:{:04X} 0' /proc/net/tcp /proc/net/udp; do sleep 0.02; done", port,
        port);
}

std::string pixels_of(const ScratchFolder& folder, const std::string& input) {
    return shell(folder, "ffmpeg " + input + " -fps_mode passthrough -pix_fmt rgb24 -f rawvideo -");
}

/// Returns the seconds from the first picture to each start of a beep.
std::vector<double> beeps_in(const ScratchFolder& folder, const std::string& name) {
    const std::string samples =
        shell(folder, "ffmpeg -copyts -i " + name +
                          " -ac 1 -f u8 -af aresample=8000:first_pts=0:min_comp=0.001:min_hard_comp=0.001 -");
    const double start = std::stod(shell(folder, "ffprobe -select_streams v -show_entries stream=start_time " + name));
    std::vector<double> beeps;
    for (std::size_t index = 0; index < samples.size(); ++index) {
        const double time = double(index) / 8000 - start;
        if (Grey(samples[index]) > 170 && (beeps.empty() || time > beeps.back() + 0.2)) beeps.push_back(time);
    }
    return beeps;
}

class Live : public testing::Test {
protected:
    void SetUp() override {
        SKIP_WITHOUT_FFMPEG();
        shell(folder, kMakeFilm);
    }

    /// Expects the pictures that `render` writes to a lossless file.
    void expect_every_frame(const std::string& input, double least_psnr) const {
        shell(folder, kRender + "sbs.mp4 --codec ffv1 -o truth.mkv");
        const std::string truth = pixels_of(folder, "-i truth.mkv"), received = pixels_of(folder, input);
        ASSERT_EQ(received.size(), truth.size());
        const auto picture = [](const std::string& bytes, int index) {
            return ImageView<const Rgb>{reinterpret_cast<const Rgb*>(bytes.data()) + index * 96 * 48, 96, 48, 96};
        };
        for (int index = 0; index < kFrames; ++index)
            EXPECT_GE(psnr(picture(received, index), picture(truth, index)), least_psnr);
    }

    void expect_sound(const std::string& name) const {
        EXPECT_THAT(beeps_in(folder, name), testing::ElementsAre(testing::DoubleNear(0.2, 0.045)));
    }

    const ScratchFolder folder;
};

TEST_F(Live, SitsBetweenTwoFfmpegCommands) {
    const std::string pipeline = "ffmpeg -i sbs.mp4 -c:v rawvideo -c:a pcm_s16le -f nut - | " + kRender + "- -o - ";
    shell(folder, pipeline + "--format nut | ffmpeg -i - -c copy a.nut");
    expect_every_frame("-i a.nut", HUGE_VAL);
    expect_sound("a.nut");
    shell(folder, pipeline + "--format mpegts | cat > a.ts");
    expect_every_frame("-i a.ts", 32);
    expect_sound("a.ts");
    shell(folder, pipeline + "--format rgb | cat > a.rgb");
    expect_every_frame("-f rawvideo -pixel_format rgb24 -video_size 96x48 -i a.rgb", HUGE_VAL);
    shell(folder, pipeline + "--chroma 444 | cat > a.y4m");
    expect_every_frame("-i a.y4m", 45);
    EXPECT_THAT(read_file(folder / "a.y4m"), testing::StartsWith("YUV4MPEG2 W96 H48 F25:1"));
}

TEST_F(Live, APipeCarriesTheLayoutOfTheEyes) {
    for (const std::string format : {"nut", "mpegts"}) {
        shell(folder, kRender + "sbs.mp4 --display half-tb --reverse-views -o - --format " + format + " > piped");
        const SourceInfo info = open_source({folder / "piped"}, {}, Device::cpu())->info();
        EXPECT_EQ(info.layout, "half-tb") << format;
        EXPECT_TRUE(info.right_eye_first) << format;
    }
}

TEST_F(Live, AReaderThatGoesAwayEndsTheRunQuietly) {
    const Outcome outcome = run_shell(folder, kRender + "demo --demo-size 128x72 -o - | head -c 9");
    EXPECT_EQ(outcome.exit_code, 0);
    EXPECT_EQ(outcome.out, "YUV4MPEG2");
    EXPECT_THAT(outcome.err, Not(HasSubstr("error")));
}

TEST_F(Live, ASignalEndsARunWhoseReaderHasStalled) {
    const Outcome outcome = run_shell(folder, "mkfifo pipe; exec 3<>pipe; " + kRender +
                                                  "demo --demo-size 320x180 -o pipe & head -c 9 <&3; kill $!; wait $!");
    EXPECT_EQ(outcome.exit_code, 1);
    EXPECT_THAT(outcome.err, HasSubstr("interrupted"));
}

// The test holds each frame back until the picture of the one before has come out, so any delay would stop it.
TEST_F(Live, APictureLeavesBeforeTheNextFrameArrives) {
    const std::string lockstep = R"sh(
        ffmpeg -y -i sbs.mp4 in.y4m; rm -f pipe; mkfifo pipe; : > out
        "$MIDVIEW" render --preset fast --backend cpu --layout sbs - -o - --format $1 < pipe > out &
        exec 3<in.y4m 4>pipe
        read -r header <&3; echo "$header" >&4
        for frame in $(seq 12); do
            dd bs=$((6 + 192 * 48 * 3 / 2)) count=1 status=none <&3 >&4
            for try in $(seq 600) never; do
                [ "$(count_$1)" != $frame ] || break
                sleep 0.05
            done
            [ $try != never ] || exit 1
        done
        exec 4>&-; wait $!)sh";
    shell(folder, R"sh(count_rgb() { echo $(($(stat -c %s out) / (96 * 48 * 3))); }
        count_mpegts() { { LC_ALL=C grep -aoP '\x00\x00\x01\xe0' out || true; } | wc -l; }
        run() {)sh" + lockstep +
                      "\n}; run rgb; run mpegts");
}

TEST_F(Live, APasswordIsInNoMessageAndNoTrace) {
    const Outcome outcome = run_shell(
        folder,
        fmt::format("{}sbs.mp4 --trace t.json -o 'rtmp://me:secret@127.0.0.1:{}/live/secret'", kRender, free_port()));
    EXPECT_EQ(outcome.exit_code, 1);
    EXPECT_THAT(outcome.err, HasSubstr("start the receiver first"));
    EXPECT_THAT(outcome.err + read_file(folder / "t.json"), Not(HasSubstr("secret")));
}

TEST_F(Live, AStreamRepeatsAPhotograph) {
    Listener receiver;
    shell(folder, fmt::format("ffmpeg -i sbs.mp4 -frames:v 1 a.png; {}a.png --frames 0:5 -o tcp://127.0.0.1:{}",
                              kRender, receiver.port()));
    write_file(folder / "a.ts", receiver.receive_all());
    EXPECT_EQ(pixels_of(folder, "-i a.ts").size(), 5u * 96 * 48 * 3);
}

// The frames come far faster than they can be matched, and each is stale after a millisecond.
TEST_F(Live, ANetworkStreamThatOutrunsTheMachineLosesOldFramesAndKeepsItsLast) {
    const int port = free_port();
    const std::string levels =
        shell(folder, fmt::format("ffmpeg -f lavfi -i \"color=s=640x180:r=1000:d=0.2,geq='16+N':128:128\" -c:v "
                                  "rawvideo -f nut 'tcp://127.0.0.1:{0}?listen' & {1}; "
                                  "{2}tcp://127.0.0.1:{0} -o - | ffmpeg -i - -s 2x2 -f rawvideo -; wait",
                                  port, await_port(port), kRender));
    ASSERT_FALSE(levels.empty());
    EXPECT_LT(levels.size() / 6, 200u);
    EXPECT_NEAR(Grey(levels[levels.size() - 6]), 16 + 199, 1);
}

struct Protocol {
    std::string name;
    const char* receiver;  ///< These two hold {} for the port.
    const char* address;
};

class LiveStream : public Live, public testing::WithParamInterface<Protocol> {};

TEST_P(LiveStream, DeliversEveryFrameWithTheSound) {
    const int port = free_port();
    const Outcome outcome = run_shell(
        folder, fmt::format("timeout 60 ffmpeg -v quiet -nostdin {} -c copy got.nut & {}; {}sbs.mp4 -o '{}'; wait",
                            fmt::format(fmt::runtime(GetParam().receiver), port), await_port(port), kRender,
                            fmt::format(fmt::runtime(GetParam().address), port)));
    ASSERT_EQ(outcome.exit_code, 0) << outcome.err;
    EXPECT_THAT(outcome.err, Not(HasSubstr("secret")));
    expect_every_frame("-i got.nut", 32);
    expect_sound("got.nut");
}

INSTANTIATE_TEST_SUITE_P(, LiveStream,
                         testing::Values(Protocol{"udp", "-i 'udp://127.0.0.1:{}?timeout=3000000&localaddr=127.0.0.1'",
                                                  "udp://127.0.0.1:{}"},
                                         Protocol{"srt", "-i 'srt://127.0.0.1:{}?mode=listener&passphrase=longsecret'",
                                                  "srt://127.0.0.1:{}?passphrase=longsecret"},
                                         Protocol{"rtmp", "-listen 1 -i rtmp://127.0.0.1:{}/live/secret",
                                                  "rtmp://127.0.0.1:{}/live/secret"},
                                         Protocol{"rtsp", "-rtsp_flags listen -i rtsp://127.0.0.1:{}/live",
                                                  "rtsp://me:secret@127.0.0.1:{}/live"}),
                         [](const auto& tested) { return tested.param.name; });

class LiveWindow : public DesktopTest {};

TEST_F(LiveWindow, SendsOnThroughLoopsWithTheSound) {
    SKIP_WITHOUT_FFMPEG();
    shell(folder, kMakeFilm);
    const Outcome outcome = play({folder / "sbs.mp4", "--layout", "sbs", "--preset", "fast", "--no-pace",
                                  "--quit-after", "24", "-o", "-", "--format", "nut"});
    ASSERT_EQ(outcome.exit_code, 0) << outcome.err;
    write_file(folder / "a.nut", outcome.out);
    EXPECT_GE(pixels_of(folder, "-i a.nut").size(), 20u * 96 * 48 * 3);
    EXPECT_EQ(beeps_in(folder, "a.nut").size(), 2u);
}

TEST_F(LiveWindow, RepeatsAPausedPictureAndOutlivesItsReader) {
    shell(folder, "mkfifo pipe.rgb");
    start(kPausedDemo + Words{"-o", folder / "pipe.rgb"});
    const std::size_t bytes = 128 * 72 * 3;
    const std::string received = shell(folder, fmt::format("head -c {} pipe.rgb", 8 * bytes));
    wait_for_message("has gone");
    const Image<Rgb> shown = saved_picture();
    EXPECT_TRUE(received.substr(7 * bytes) == std::string(reinterpret_cast<const char*>(shown.view().data), bytes));
    EXPECT_EQ(stop(SIGTERM), 0);
}

}  // namespace
}  // namespace midview
