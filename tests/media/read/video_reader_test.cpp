#include <gmock/gmock.h>

#include <cmath>

#include "media/formats/colour_conversion.hpp"
#include "media/write/sink.hpp"
#include "tests/support/clips.hpp"
#include "tests/support/devices.hpp"

namespace midview {
namespace {

using testing::AllOf;
using testing::HasSubstr;

int distance(Rgb a, Rgb b) {
    return std::max({std::abs(a.r - b.r), std::abs(a.g - b.g), std::abs(a.b - b.b)});
}

class Videos : public testing::Test {
protected:
    void SetUp() override { SKIP_WITHOUT_FFMPEG(); }

    std::string make(const std::string& name, const std::string& arguments) const {
        shell(folder, fmt::format("ffmpeg -y {} {}", arguments, name));
        return folder / name;
    }

    /// Makes a video in which each frame's luma encodes its number, and returns its path.
    std::string counting(const std::string& name, int rate, int frames, const std::string& arguments = "") const {
        return make(name, fmt::format("-f lavfi -i color=s=96x32:r={},geq=16+4*N:128:128 -frames:v {} {}", rate, frames,
                                      arguments));
    }
    static int number_of(const Image<Rgb>& eye) { return int(std::lround(eye(5, 5).g * 219.0 / 255 / 4)); }

    const ScratchFolder folder;
};

TEST_F(Videos, ColourBarsComeBackInEveryCoding) {
    const auto bar = [](int index) {
        return Rgb{Grey(index & 1 ? 191 : 16), Grey(index & 2 ? 191 : 16), Grey(index & 4 ? 191 : 16)};
    };
    write_still(folder / "bars.png", make_image({256, 16}, [&](int x, int) { return bar(x / 16); }));
    const std::array<const char*, 4> codings[] = {{"bt709", "bt709", "tv", "yuv420p"},
                                                  {"bt601", "smpte170m", "pc", "yuvj420p"},
                                                  {"bt601", "bt470bg", "tv", "yuv422p"},
                                                  {"bt2020", "bt2020nc", "tv", "yuv420p10le"},
                                                  {"bt709", "bt709", "pc", "yuv444p10le"}};
    for (const auto& [matrix, tag, range, format] : codings) {
        const std::vector<RgbFrame> frames = read_frames({make(
            "sbs.mkv",
            fmt::format("-i bars.png -vf scale=out_color_matrix={0}:out_range={2}:flags=accurate_rnd -pix_fmt {3} "
                        "-colorspace {1} -color_range {2} -qp 0",
                        matrix, tag, range, format))});
        for (int index = 0; index < 8; ++index) {
            EXPECT_LE(distance(frames.at(0).left(16 * index + 8, 8), bar(index)), 2) << tag << format << index;
        }
    }
}

TEST_F(Videos, HdrIsToneMapped) {
    // The three bars are black, diffuse white and a highlight of 1000 nits, as 10-bit codes.
    for (const auto& [transfer, white, peak] :
         {std::tuple("smpte2084", 573, 723), std::tuple("arib-std-b67", 721, 940)}) {
        const std::vector<RgbFrame> frames = read_frames({make(
            "sbs.mkv",
            fmt::format(
                "-f lavfi -i \"color=s=96x16,format=yuv420p10le,geq='if(lt(X,16),64,if(lt(X,32),{},{}))':512:512\" "
                "-frames:v 1 -color_trc {} -color_primaries bt2020 -colorspace bt2020nc -c:v ffv1",
                white, peak, transfer))});
        const Image<Rgb>& eye = frames.at(0).left;
        EXPECT_EQ(eye(8, 8), (Rgb{0, 0, 0}));
        EXPECT_LE(distance(eye(24, 8), {226, 226, 226}), 2) << transfer;
        EXPECT_LE(distance(eye(40, 8), {250, 250, 250}), 2) << transfer;
    }
}

TEST(ToneMapCache, AToneMapSurvivesARequestForAnother) {
    ToneMapCache cache;
    const auto map_for = [&](Transfer transfer) {
        Raster raster;
        raster.yuv = YuvCoding{.transfer = transfer};
        return cache.for_raster(Device::cpu(), raster);
    };
    const ToneMap& pq = *map_for(Transfer::pq);
    const Rgba before = pq(300, 300, 300);
    EXPECT_NE((*map_for(Transfer::hlg))(300, 300, 300).g, before.g);
    EXPECT_EQ(pq(300, 300, 300).g, before.g);
}

TEST_F(Videos, TagsOutrankNamesAndGiveTheSamePicture) {
    const Image<Rgb> left = smooth_picture({64, 48}, 0), right = smooth_picture({64, 48}, 1);
    write_still(folder / "lr.png", side_by_side(left, right));
    write_still(folder / "rl.png", side_by_side(right, left));
    make("lying.mp4", "-i lr.png -vf transpose=clock -qp 0");
    const bool old_ffmpeg = shell(folder, "ffmpeg -h full").find("-display_rotation") == std::string::npos;
    for (const std::string& path : {make("a-tb.mkv", "-i rl.png -qp 0 -metadata:s:v stereo_mode=right_left"),
                                    make("b-tb.mp4", "-i lr.png -qp 0 -x264opts frame-packing=3"),
                                    make("turned-lr.mp4", old_ffmpeg ? "-i lying.mp4 -c copy -metadata:s:v rotate=90"
                                                                     : "-display_rotation 90 -i lying.mp4 -c copy")}) {
        const std::vector<RgbFrame> frames = read_frames({path});
        ASSERT_EQ(frames.at(0).left.size(), left.size()) << path;
        EXPECT_GT(psnr(frames[0].left, left), 45) << path;
        EXPECT_GT(psnr(frames[0].right, right), 45) << path;
    }
}

TEST_F(Videos, TheAspectRatioDecidesHalfOrFullSize) {
    const std::tuple<const char*, const char*, const char*, Size> cases[] = {
        {"a-lr.mp4", "64x36", "", {64, 36}},
        {"a-lr.mp4", "128x36", "", {64, 36}},
        {"a-tb.mp4", "64x36", "", {64, 36}},
        {"a-tb.mp4", "64x72", "", {64, 36}},
        {"a-lr.mp4", "48x36", "-vf setsar=4/3", {64, 36}},
        {"a.mkv", "128x36", "-vf setsar=2 -metadata:s:v stereo_mode=left_right", {64, 36}},
        {"a_fsbs.mkv", "64x36", "-metadata:s:v stereo_mode=left_right", {32, 36}}};
    for (const auto& [name, size, options, eye] : cases) {
        const std::string path = make(name, fmt::format("-f lavfi -i color=s={} -frames:v 1 {}", size, options));
        EXPECT_EQ(open_source({path}, {}, Device::cpu())->info().eye, eye) << name << " " << size;
    }
}

TEST_F(Videos, AlternatingFramesAreKnownByTheirTag) {
    const std::vector<RgbFrame> frames = read_frames({counting("a.mp4", 60, 6, "-x264opts frame-packing=5")});
    ASSERT_EQ(frames.size(), 3u);
    EXPECT_EQ(number_of(frames[2].left), 4);
    EXPECT_EQ(number_of(frames[2].right), 5);
    EXPECT_NEAR(frames[2].frame->time, 2 / 30.0, 1e-4);
}

TEST_F(Videos, MultiviewIsNeverSplitAsIfPacked) {
    const auto refusal = [](const std::string& path) {
        return failure_of([&] { read_frames({path}, with_layout(Layout::sbs)); });
    };
    EXPECT_THAT(refusal(counting("a.mkv", 30, 2, "-metadata:s:v stereo_mode=block_lr")),
                AllOf(HasSubstr("MVC"), HasSubstr("convert")));
    // Append an MVC slice of a second view to the first picture.
    using namespace std::string_literals;
    write_file(folder / "b.h264", read_file(counting("a.h264", 30, 1)) + "\0\0\1\x74\x40\0\x43\x80"s);
    EXPECT_THAT(refusal(folder / "b.h264"), HasSubstr("MVC"));
}

TEST_F(Videos, SeeksAreFrameExact) {
    const std::string uneven = "-vf \"setpts='if(lt(N,20),N,3*N-40)'\" -fps_mode vfr -g 7 -x264opts open-gop=1";
    for (const char* name : {"sbs.mp4", "sbs.mkv", "sbs.ts", "sbs.h264"}) {
        const auto source = open_source({counting(name, 30, 50, uneven)}, {}, Device::cpu());
        for (const int target : {33, 1, 49, 13, 14, 0, 20}) {
            source->seek(target);
            const RgbFrame result = to_rgb_frame(source->next());
            EXPECT_EQ(number_of(result.left), target) << name;
            if (std::string_view(name).ends_with("h264")) continue;  // Raw H.264 has no timestamps.
            EXPECT_NEAR(result.frame->time, (target < 20 ? target : 3 * target - 40) / 30.0, 1e-3) << name;
        }
        source->seek(50);
        EXPECT_EQ(source->next(), nullptr) << name;
    }
}

TEST_F(Videos, TwoFilesArePairedByTime) {
    const std::vector<std::string> inputs = {counting("l.mp4", 10, 20), counting("r.mkv", 30, 45)};
    SourceSettings settings;
    settings.frames.first = 4;
    testing::internal::CaptureStderr();
    const std::vector<RgbFrame> frames = read_frames(inputs, settings);
    EXPECT_THAT(testing::internal::GetCapturedStderr(),
                AllOf(HasSubstr("paired by time"), HasSubstr("r.mkv is shorter")));
    EXPECT_EQ(frames.size(), 11u);
    for (const RgbFrame& result : frames) EXPECT_EQ(number_of(result.right), 3 * number_of(result.left));
}

TEST_F(Videos, TheSizeMayChange) {
    const std::string small = read_file(counting("a.h264", 30, 3)),
                      large = read_file(counting("b.h264", 30, 3, "-s 192x64"));
    write_file(folder / "sbs.h264", small + large);
    const std::vector<RgbFrame> frames = read_frames({folder / "sbs.h264"});
    ASSERT_EQ(frames.size(), 6u);
    EXPECT_EQ(frames[3].left.size(), (Size{96, 64}));
    EXPECT_TRUE(frames[3].frame->starts_shot);
    EXPECT_NEAR(frames[5].frame->time, 5 / 30.0, 1e-3);
}

TEST_F(Videos, ATruncatedFileIsAnErrorAfterItsGoodFrames) {
    for (const char* name : {"sbs.mkv", "sbs.mp4"}) {
        const std::string whole = read_file(make(name, "-f lavfi -i testsrc2=s=192x64:d=1 -g 5 -movflags faststart"));
        write_file(folder / name, whole.substr(0, whole.size() * 2 / 3));
        const auto source = open_source({folder / name}, {}, Device::cpu());
        std::size_t good = 0;
        EXPECT_THAT(failure_of([&] {
                        while (source->next()) ++good;
                    }),
                    HasSubstr("truncated"))
            << name;
        EXPECT_GE(good, 10u) << name;
        SourceSettings settings;
        settings.skip_damage = true;
        EXPECT_GE(read_frames({folder / name}, settings).size(), good) << name;
    }
}

TEST(Nvdec, GivesThePixelsOfSoftwareDecodingInDeviceMemory) {
    SKIP_WITHOUT_CUDA();
    const ScratchFolder folder;
    const Device cuda = Device::cuda();
    Sink sink(folder / "sbs.mp4", {}, {}, cuda);
    for (int index = 0; index < 40; ++index)
        sink.write(smooth_picture({332, 122}, index), {index, index / 30.0, 1 / 30.0});
    sink.finish();

    SourceSettings settings;
    settings.frames.first = 3;
    const std::vector<RgbFrame> expected = read_frames({folder / "sbs.mp4"}, settings);
    for (const Decoder decoder : {Decoder::nvdec, Decoder::software}) {
        settings.decoder = decoder;
        const std::vector<RgbFrame> actual = read_frames({folder / "sbs.mp4"}, settings, cuda);
        ASSERT_EQ(actual.size(), 37u);
        for (std::size_t index = 0; index < actual.size(); ++index) {
            EXPECT_EQ(actual[index].frame->left.raster.memory,
                      decoder == Decoder::nvdec ? Memory::gpu : Memory::pinned);
            EXPECT_TRUE(same_pixels(actual[index].right, expected[index].right));
            EXPECT_EQ(actual[index].frame->starts_shot, expected[index].frame->starts_shot);
        }
    }
}

}  // namespace
}  // namespace midview
