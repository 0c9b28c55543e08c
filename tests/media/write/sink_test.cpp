#include <gmock/gmock.h>

#include <random>

#include "core/trace/trace.hpp"
#include "core/trace/trace_file.hpp"
#include "media/file_names.hpp"
#include "media/write/output_file.hpp"
#include "media/write/sink.hpp"
#include "tests/support/clips.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/images.hpp"

namespace midview {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(OutputFile, LeavesTheOldFileAloneUntilCommitted) {
    const ScratchFolder folder;
    write_file(folder / "a.txt", "old");
    OutputFile(folder / "a.txt").write("new");
    EXPECT_EQ(read_file(folder / "a.txt"), "old");
    EXPECT_THAT(folder.names(), ElementsAre("a.txt"));
    write_whole_file(folder / "a.txt", "new");
    EXPECT_EQ(read_file(folder / "a.txt"), "new");
}

TEST(OutputFile, APartialFileReplacesNothingAndDropsReservedSpace) {
    const ScratchFolder folder;
    write_file(folder / "a.partial.mp4", "earlier");
    OutputFile file(folder / "a.mp4");
    file.reserve(5000);
    file.write("later");
    file.close_as(unused_partial_name(folder / "a.mp4"));
    EXPECT_EQ(read_file(folder / "a-2.partial.mp4"), "later");
    EXPECT_EQ(read_file(folder / "a.partial.mp4"), "earlier");
    EXPECT_THAT(folder.names(), ElementsAre("a-2.partial.mp4", "a.partial.mp4"));
}

TEST(OutputFile, RefusesAnInputUnderAnyName) {
    const ScratchFolder folder;
    write_file(folder / "in003.png", "x");
    std::filesystem::create_symlink("in003.png", folder / "link.png");
    for (const char* output : {"in003.png", "./in003.png", "link.png", "in%03d.png"}) {
        EXPECT_THROW(check_output(folder / output, {folder / "in003.png"}), UsageError) << output;
    }
    EXPECT_THAT(failure_of([&] { check_output(folder / "no/a.png", {}); }), HasSubstr("folder does not exist"));
    check_output(folder / "out%03d.png", {folder / "in003.png"});
    EXPECT_THAT(folder.names(), ElementsAre("in003.png", "link.png"));
}

using testing::ElementsAre;

class Sinks : public testing::Test {
protected:
    void write(const std::string& name, Size size, const SinkSettings& settings = {},
               StereoTag tag = StereoTag::none) const {
        Sink sink(folder / name, settings, {}, Device::cpu(), tag);
        for (int index = 0; index < 3; ++index)
            sink.write(smooth_picture(size, index), {index, index / 30.0, 1 / 30.0});
        sink.finish();
    }

    std::vector<RgbFrame> read_whole(const std::string& name) const {
        return read_frames({folder / name, folder / name});
    }

    const ScratchFolder folder;
};

TEST_F(Sinks, EveryCodecKeepsThePicture) {
    const std::pair<const char*, Codec> cases[] = {
        {"a.mp4", Codec::automatic}, {"a.webm", Codec::automatic}, {"b.mp4", Codec::hevc}, {"a.ts", Codec::h264},
        {"a.mov", Codec::prores},    {"a.MKV", Codec::av1},        {"b.mkv", Codec::ffv1}};
    for (const auto& [name, codec] : cases) {
        write(name, {96, 64}, {.codec = codec, .quality = 100});
        const std::vector<RgbFrame> frames = read_whole(name);
        ASSERT_EQ(frames.size(), 3u) << name;
        EXPECT_GT(psnr(frames[2].left, smooth_picture({96, 64}, 2)), codec == Codec::ffv1 ? 99 : 38) << name;
    }
}

TEST_F(Sinks, QualitySetsTheSize) {
    for (const std::string extension : {".mp4", ".jpg"}) {
        write("low" + extension, {96, 64}, {.quality = 30});
        write("high" + extension, {96, 64}, {.quality = 95});
        EXPECT_LT(read_file(folder / ("low" + extension)).size(), read_file(folder / ("high" + extension)).size());
    }
}

TEST_F(Sinks, OddSidesArePaddedAndALaterSizeIsFitted) {
    Sink sink(folder / "a.mp4", {}, {}, Device::cpu());
    sink.write(plain_picture({63, 31}, {200, 200, 200}), {0, 0, 1});
    sink.write(plain_picture({10, 10}, {200, 200, 200}), {1, 1, 1});
    sink.finish();
    const std::vector<RgbFrame> frames = read_whole("a.mp4");
    ASSERT_EQ(frames.at(1).left.size(), (Size{64, 32}));
    EXPECT_NEAR(frames[0].left(63, 31).g, 200, 3);
    EXPECT_NEAR(frames[1].left(32, 16).g, 200, 3);
    EXPECT_NEAR(frames[1].left(4, 16).g, 0, 3);
}

TEST_F(Sinks, OnlyStereoIsTaggedAsStereo) {
    const auto found = [&](const char* name, StereoTag tag) {
        write(name, {64, 96}, {}, tag);
        const SourceInfo info = open_source({folder / name}, {}, Device::cpu())->info();
        return info.layout_origin == "tag" ? info.layout : "none";
    };
    for (const char* name : {"a.mp4", "a.mkv", "a.webm"}) {
        EXPECT_EQ(found(name, StereoTag::top_bottom), "tb") << name;
        EXPECT_EQ(found(name, StereoTag::none), "none") << name;
    }
    EXPECT_EQ(found("a.mkv", StereoTag::rows), "rows");
}

TEST_F(Sinks, FullAndHalfSizeComeBackWhateverTheShape) {
    const std::tuple<StereoTag, Size, Size> cases[] = {{StereoTag::side_by_side, {96, 64}, {48, 64}},
                                                       {StereoTag::half_side_by_side, {192, 64}, {192, 64}},
                                                       {StereoTag::top_bottom, {192, 64}, {192, 32}},
                                                       {StereoTag::half_top_bottom, {64, 96}, {64, 96}}};
    for (const char* name : {"a.mp4", "a.mov", "a.mkv", "a.webm", "a.ts"}) {
        for (const auto& [tag, size, eye] : cases) {
            write(name, size, {}, tag);
            EXPECT_EQ(open_source({folder / name}, {}, Device::cpu())->info().eye, eye) << name << tag.kind;
        }
    }
}

TEST_F(Sinks, EveryPackingReadsBackTheRightWayRound) {
    constexpr Size kSize{96, 64};
    const std::pair<const char*, Codec> files[] = {
        {"a.mp4", Codec::h264},   {"a.mp4", Codec::hevc}, {"a.mp4", Codec::vp9},  {"a.mov", Codec::h264},
        {"a.mov", Codec::prores}, {"a.mkv", Codec::h264}, {"a.mkv", Codec::ffv1}, {"a.webm", Codec::vp9},
        {"a.ts", Codec::h264},    {"a.ts", Codec::hevc}};
    const std::tuple<StereoTag::Kind, Size, bool (*)(int, int)> packings[] = {
        {StereoTag::side_by_side, {48, 64}, [](int x, int) { return x >= 48; }},
        {StereoTag::half_side_by_side, kSize, [](int x, int) { return x >= 48; }},
        {StereoTag::top_bottom, {96, 32}, [](int, int y) { return y >= 32; }},
        {StereoTag::half_top_bottom, kSize, [](int, int y) { return y >= 32; }},
        {StereoTag::rows, kSize, [](int, int y) { return y % 2 == 1; }},
        {StereoTag::columns, kSize, [](int x, int) { return x % 2 == 1; }},
        {StereoTag::checkerboard, kSize, [](int x, int y) { return (x + y) % 2 == 1; }}};
    for (const auto& [name, codec] : files) {
        for (const auto& [kind, eye, in_second] : packings) {
            for (const bool right_first : {false, true}) {
                SCOPED_TRACE(fmt::format("{}, codec {}, kind {}, {}", name, int(codec), int(kind), right_first));
                Sink sink(folder / name, {.codec = codec}, {}, Device::cpu(), {kind, right_first});
                const auto pixel = [&, is_second = in_second](int x, int y) {
                    return is_second(x, y) == right_first ? Rgb{200, 200, 200} : Rgb{60, 60, 60};
                };
                for (int index = 0; index < 8; ++index)
                    sink.write(make_image(kSize, pixel), {index, index / 8.0, 0.125});
                sink.finish();
                const RgbFrame frame = to_rgb_frame(open_source({folder / name}, {}, Device::cpu())->next());
                ASSERT_EQ(frame.left.size(), eye);
                EXPECT_NEAR(frame.left(20, 20).g, 200, 20);
                EXPECT_NEAR(frame.right(20, 20).g, 60, 20);
            }
        }
    }
}

TEST_F(Sinks, TheBitstreamAndTheStereoBoxTellThePackingWithoutTheNote) {
    SKIP_WITHOUT_FFMPEG();
    for (const auto& [codec, stream] : {std::pair(Codec::h264, "b.h264"), std::pair(Codec::hevc, "b.hevc")}) {
        write("a.mp4", {64, 96}, {.codec = codec}, {StereoTag::top_bottom, true});
        shell(folder, fmt::format("ffmpeg -y -i a.mp4 -c copy {0}; ffmpeg -xerror -i {0} -f null -", stream));
        const SourceInfo info = open_source({folder / stream}, {}, Device::cpu())->info();
        EXPECT_EQ(info.layout_origin, "tag") << stream;
        EXPECT_EQ(info.layout, "tb") << stream;
        EXPECT_TRUE(info.right_eye_first) << stream;
    }
    write("a.mp4", {96, 64}, {.codec = Codec::vp9}, StereoTag::side_by_side);
    EXPECT_THAT(shell(folder, "ffprobe -show_streams a.mp4"), HasSubstr("side by side"));
}

TEST_F(Sinks, TheIndexPrecedesThePictures) {
    for (const char* name : {"a.mp4", "a.mov"}) {
        write(name, {96, 64});
        const std::string film = read_file(folder / name);
        const std::size_t pictures = film.find("mdat") - 4;
        EXPECT_LT(film.find("moov"), pictures) << name;
        std::size_t size = 0;
        for (const char byte : film.substr(pictures, 4)) size = size << 8 | std::uint8_t(byte);
        EXPECT_EQ(pictures + size, film.size()) << name;
        EXPECT_EQ(read_whole(name).size(), 3u) << name;
    }
}

TEST_F(Sinks, AnEncoderIsChosenByNameAndTakesOptions) {
    write("a.mkv", {96, 64}, {.encoder = "x264", .encoder_options = "crf=33,bf=0"});
    EXPECT_THAT(read_file(folder / "a.mkv"), testing::AllOf(HasSubstr("crf=33.0"), HasSubstr("bframes=0")));
    write("a.mkv", {96, 64}, {.encoder = "libvpx-vp9"});
    EXPECT_THAT(read_file(folder / "a.mkv"), HasSubstr("V_VP9"));
    for (const char* unlisted : {"libx264rgb", "prores_aw"}) {
        write("a.mkv", {320, 240}, {.encoder = unlisted, .quality = 100});
        EXPECT_GT(psnr(read_whole("a.mkv").at(2).left, smooth_picture({320, 240}, 2)), 30) << unlisted;
    }

    const std::pair<SinkSettings, const char*> refused[] = {
        {{.encoder = "x246"}, "no such encoder"},
        {{.encoder = "aac"}, "none of the choices"},
        {{.codec = Codec::hevc, .encoder = "x264"}, "another codec"},
        {{.codec = Codec::ffv1, .encoder = "nvenc"}, "lacks that encoder"},
        {{.encoder_options = "crf"}, "KEY=VALUE"},
        {{.encoder_options = "cfr=20"}, "libx264 does not take cfr=20"}};
    for (const auto& refusal : refused) {
        EXPECT_THAT(failure_of([&] { write("b.mkv", {96, 64}, refusal.first); }), HasSubstr(refusal.second));
    }
    EXPECT_THAT(folder.names(), ElementsAre("a.mkv"));
}

TEST_F(Sinks, NvencKeepsTheStereoMessageAndExceedsItsOwnRateLimit) {
    SKIP_WITHOUT_FFMPEG();
    constexpr int kFrames = 60;
    if (run_shell(folder, "ffmpeg -f lavfi -i color=s=256x256:d=0.1 -c:v hevc_nvenc -f null -").exit_code != 0) {
        GTEST_SKIP() << "this machine has no NVENC";
    }
    std::mt19937 random(1);
    Sink sink(folder / "a.ts", {.codec = Codec::hevc, .encoder = "nvenc", .quality = 100}, {}, Device::cpu(),
              StereoTag::half_side_by_side);
    for (int index = 0; index < kFrames; ++index) {
        sink.write(make_image({1920, 1080},
                              [&](int, int) {
                                  return Rgb{128, Grey(random() % 64), 128};
                              }),
                   {index, index / 30.0, 1 / 30.0});
    }
    sink.finish();
    EXPECT_GT(8.0 * double(std::filesystem::file_size(folder / "a.ts")) * 30 / kFrames, 35e6);
    EXPECT_THAT(shell(folder, "ffprobe -show_frames -read_intervals %+#1 a.ts"), HasSubstr("Stereo 3D"));
}

TEST_F(Sinks, TheLayoutNoteIsIgnoredAfterRescaling) {
    SKIP_WITHOUT_FFMPEG();
    write("a.mp4", {192, 64}, {}, StereoTag::side_by_side);
    shell(folder, "ffmpeg -i a.mp4 -vf scale=96:64,setsar=1 b-lr.mp4");
    EXPECT_EQ(open_source({folder / "b-lr.mp4"}, {}, Device::cpu())->info().layout, "half-sbs");
}

TEST_F(Sinks, AnAbandonedVideoIsKeptAsPartial) {
    write_file(folder / "a.mp4", "old");
    const auto frame = DecodedFrame(smooth_picture({48, 32}, 0), smooth_picture({48, 32}, 1));
    Sink(folder / "a.mp4", {}, {}, Device::cpu(), StereoTag::side_by_side).write_eyes(frame, {0, 5, 1});
    EXPECT_EQ(read_file(folder / "a.mp4"), "old");
    EXPECT_GT(psnr(read_frames({folder / "a.partial.mp4"}).at(0).right, smooth_picture({48, 32}, 1)), 30);
}

TEST_F(Sinks, ASequenceIsNumberedAsItsSource) {
    SourceInfo source;
    source.first_number = 1;
    Sink sink(folder / "a%03d.png", {}, source, Device::cpu());
    sink.write(smooth_picture({5, 3}), {7, 0, 1});
    sink.finish();
    EXPECT_THAT(folder.names(), ElementsAre("a008.png"));
}

using QueuedPictures = OnEachDevice;
ON_EACH_DEVICE(QueuedPictures);

TEST_P(QueuedPictures, ArriveWholeAndInOrderEvenIfTheSinkIsAbandoned) {
    const ScratchFolder folder;
    const Size size{64, 48};
    constexpr int kCount = 5;
    std::vector<Image<Rgb>> pictures;
    pictures.reserve(kCount);
    for (int index = 0; index < kCount; ++index)
        pictures.push_back(to_device(device, smooth_picture(size, index).view()));
    Image<int> ballast(device, {4096, 4096});
    {
        Sink sink(folder / "a%d.png", {}, {}, device);
        for (int index = 0; index < kCount; ++index) {
            sink.write_queued(size, {index, double(index), 1}, [&](ImageView<Rgb> to) {
                // These keep a card busy, so that the copy is still to come when this function returns.
                for (int pass = 0; pass < (device.is_cuda() ? 100 : 0); ++pass) fill_bytes(device, ballast, 0);
                copy(device, pictures[index], to);
            });
        }
    }
    for (int index = 0; index < kCount; ++index) {
        EXPECT_TRUE(same_pixels(read_still(folder / fmt::format("a{}.png", index)), smooth_picture(size, index)));
    }
}

TEST_F(Sinks, WrongNamesAreRefusedBeforeAnyWork) {
    for (const char* name : {"a.txt", "a", "a.mpo", "a%03d.mp4", "a.webm"}) {
        EXPECT_THROW(Sink(folder / name, {.codec = Codec::h264}, {}, Device::cpu()), UsageError) << name;
    }
    EXPECT_TRUE(folder.names().empty());
}

/// Drives the reading, encoding and tracing threads together, as the window does. It is most useful under
/// ThreadSanitizer.
TEST(MediaThreads, FramesStayInOrderThroughSeeksWhileRecordingsAndTracesComeAndGo) {
    constexpr int kFrames = 20, kSteps = 40;
    const ScratchFolder folder;
    const std::string input = folder / "in%d.png", output = folder / "out%d.png";
    for (int index = 0; index < kFrames; ++index) {
        write_still(numbered_or_same(input, index), plain_picture({8, 4}, {Grey(index), 0, 0}));
    }

    std::mt19937 random(1);
    for (int round = 0; round < 5; ++round) {
        const auto source = open_source({input, input}, {}, Device::cpu());
        TraceRecorder trace(folder / "trace.json");
        Sink sink(output, {}, source->info(), Device::cpu());
        std::vector<int> shown;
        for (int due = 0; std::ssize(shown) < kSteps; ++due) {
            if (due == kFrames || random() % 4 == 0) source->seek(due = int(random() % kFrames));
            const TraceFrame traced(due);
            std::shared_ptr<const DecodedFrame> frame = source->poll();
            if (!frame) frame = source->next();
            ASSERT_EQ(frame->index, due);
            sink.write_eyes(*frame, {std::ssize(shown), 0, 1});
            shown.push_back(due);
        }
        sink.finish();
        trace.finish();

        for (int step = 0; step < kSteps; ++step)
            EXPECT_EQ(read_still(numbered_or_same(output, step))(0, 0).r, shown[step]);
        EXPECT_EQ(read_trace(trace.path()).find(kFrameTimeLabel)->samples.size(), shown.size());
    }
}

}  // namespace
}  // namespace midview
