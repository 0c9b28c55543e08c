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

TEST_F(Videos, SpatialVideoIsAPairOrAClearRefusal) {
    SKIP_WITHOUT_DATA("formats/mvhevc_water_180.mov");
    const std::string path = real_data("formats/mvhevc_water_180.mov");
    std::unique_ptr<Source> source;
    const std::string refusal = failure_of([&] { source = open_source({path}, {}, Device::cpu()); });
    if (!refusal.empty()) {
        EXPECT_THAT(refusal, AllOf(HasSubstr("MV-HEVC"), HasSubstr("7.1")));
        return;
    }
    EXPECT_EQ(source->info().frame_count, 5);
    EXPECT_EQ(source->info().eye, (Size{1934, 2160}));
    std::shared_ptr<const DecodedFrame> last;
    while (auto frame = source->next()) last = frame;
    EXPECT_NEAR(last->time, 4 / 90.0, 1e-6);
    source->seek(4);
    const RgbFrame played = to_rgb_frame(last), sought = to_rgb_frame(source->next());
    EXPECT_TRUE(same_pixels(sought.left, played.left));
    EXPECT_TRUE(same_pixels(sought.right, played.right));
    // This file's base view, which is all that one of two inputs gives, is labelled as its right eye.
    const auto base_views = open_source({path, path}, with(&SourceSettings::sync, 0), Device::cpu());
    base_views->seek(4);
    EXPECT_TRUE(same_pixels(to_rgb_frame(base_views->next()).left, played.right));
    EXPECT_FALSE(same_pixels(played.left, played.right));
}

TEST_F(Videos, Mp4sStereoBoxGivesTheLayoutAndTheEyeOrder) {
    using namespace std::string_literals;
    const std::string tagged =
        read_file(make("a.mp4", "-i " + counting("a.mkv", 30, 1, "-metadata:s:v stereo_mode=left_right") +
                                    " -c copy -strict unofficial"));
    const std::size_t box = tagged.find("st3d\0\0\0\0\2"s);
    ASSERT_NE(box, std::string::npos);
    for (const auto& [mode, layout, right_first] :
         {std::tuple(1, "half-tb", false), std::tuple(2, "sbs", false), std::tuple(4, "sbs", true)}) {
        write_file(folder / "b.mp4", std::string(tagged).replace(box + 8, 1, 1, char(mode)));
        const SourceInfo info = open_source({folder / "b.mp4"}, {}, Device::cpu())->info();
        EXPECT_EQ(std::tuple(info.layout, info.layout_origin, info.right_eye_first),
                  std::tuple(layout, "tag", right_first));
    }
}

TEST_F(Videos, TheContainersEyeOrderOutranksX264s) {
    const std::string path = counting("a.mkv", 30, 1, "-x264opts frame-packing=3 -metadata:s:v stereo_mode=right_left");
    EXPECT_TRUE(open_source({path}, {}, Device::cpu())->info().right_eye_first);
}

TEST_F(Videos, TwoTracksAreThePair) {
    counting("even.mkv", 30, 20, "-g 5");
    make("odd.mkv", "-i even.mkv -vf lutyuv=y=val+4 -g 5");
    const std::tuple<const char*, const char*, bool> cases[] = {
        {"a.avi", "-c:v mjpeg -q:v 1", false},
        {"b.mkv", "-c copy -metadata:s:v:0 title='Right eye' -metadata:s:v:1 title=cam_L", true},
        {"c.mp4", "-c copy -metadata:s:v:1 handler_name=LeftEye", true}};
    for (const auto& [name, options, right_first] : cases) {
        const std::string path = make(name, fmt::format("-i even.mkv -i odd.mkv -map 0 -map 1 {}", options));
        const auto source = open_source({path}, {}, Device::cpu());
        EXPECT_EQ(source->info().name, path);
        source->seek(13);
        const RgbFrame result = to_rgb_frame(source->next());
        EXPECT_EQ(number_of(result.left), 13 + right_first) << name;
        EXPECT_EQ(number_of(result.right), 14 - right_first) << name;
    }
}

TEST_F(Videos, OtherTracksAreNoSecondEye) {
    const std::string inputs = "-i " + counting("a.mkv", 30, 2) + " -map 0 -map 0 ";
    const auto layout = [](const std::string& path, const SourceSettings& settings = {}) {
        return open_source({path}, settings, Device::cpu())->info().layout;
    };
    EXPECT_EQ(layout(make("preview.mkv", inputs + "-s:v:1 48x16")), "sbs");
    EXPECT_EQ(layout(make("tagged.mkv", inputs + "-metadata:s:v stereo_mode=left_right")), "sbs");
    EXPECT_EQ(layout(make("named-lr.mkv", inputs)), "sbs");
    EXPECT_EQ(layout(make("plain.mkv", inputs), with_layout(Layout::sbs)), "sbs");
}

TEST_F(Videos, TheGapOfFramePackingIsLeftOut) {
    const Image<Rgb> eyes[] = {smooth_picture({1280, 720}, 0), smooth_picture({1280, 720}, 1)};
    write_still(folder / "a.png", make_image({1280, 1470}, [&](int x, int y) {
                    return y < 720 ? eyes[0](x, y) : y < 750 ? Rgb{} : eyes[1](x, y - 750);
                }));
    for (const std::string& path : {folder / "a.png", make("a-tb.mp4", "-i a.png -preset ultrafast -crf 8")}) {
        const std::vector<RgbFrame> frames = read_frames({path});
        ASSERT_EQ(frames.at(0).left.size(), eyes[0].size());
        EXPECT_GT(psnr(frames[0].left, eyes[0]), 25) << path;
        EXPECT_GT(psnr(frames[0].right, eyes[1]), 25) << path;
    }
    write_still(folder / "no_gap-tb.png", smooth_picture({1280, 1470}));
    EXPECT_EQ(open_source({folder / "no_gap-tb.png"}, {}, Device::cpu())->info().eye, (Size{1280, 735}));
}

TEST_F(Videos, InterlacedVideoLosesItsCombsButNotItsRows) {
    // The left half moves fast, and the right half is still and has fine rows.
    const std::string source =
        "-f lavfi -i \"color=s=96x32:r=50,geq='if(lt(X,48),128+90*sin(X/5+N),60+120*mod(Y,2))':128:128\"";
    const std::vector<RgbFrame> truth = read_frames({make("truth-lr.mkv", source + " -frames:v 8 -c:v ffv1")});
    for (const std::string first : {"top", "bottom"}) {
        const std::string path = make(
            "a-lr.mkv", fmt::format("{} -frames:v 4 -vf tinterlace=interleave_{},setfield={}ff -flags +ildct -crf 1",
                                    source, first, first[0]));
        const std::vector<RgbFrame> frames = read_frames({path});
        ASSERT_EQ(frames.size(), 4u);
        EXPECT_GT(psnr(frames[2].left, truth[4].left), 35) << first;
        EXPECT_GT(psnr(frames[2].right, truth[4].right), 35) << first;
        EXPECT_TRUE(
            same_pixels(read_frames({path}, with(&SourceSettings::frames, {2, 3})).at(0).right, frames[2].right))
            << first;
        EXPECT_LT(
            psnr(read_frames({path}, with(&SourceSettings::deinterlace, Deinterlace::off)).at(2).left, truth[4].left),
            20)
            << first;
    }
}

TEST_F(Videos, TheContainerOrTheOptionMayCallForDeinterlacing) {
    const std::string source = "-f lavfi -i \"color=s=96x32,geq='16+219*mod(Y,2)':128:128\" -frames:v 1 -qp 0";
    const std::string plain = make("a-lr.mkv", source),
                      flagged = make("b-lr.mkv", "-i a-lr.mkv -c copy -field_order bb");
    EXPECT_EQ(read_frames({plain}, with(&SourceSettings::deinterlace, Deinterlace::on)).at(0).left(9, 9).g, 0);
    EXPECT_EQ(read_frames({plain}).at(0).left(9, 8).g, 0);
    EXPECT_EQ(read_frames({flagged}).at(0).left(9, 8).g, 255);
}

TEST_F(Videos, Vr180sTagGivesTheProjection) {
    using namespace std::string_literals;
    const auto box = [](const char* type, const std::string& body) {
        return "\0\0\0"s + char(body.size() + 8) + type + body;
    };
    // A version comes first, and then the shares of the sphere that are cropped at the top, bottom, left and right.
    const std::string bounds = std::string(12, 0) + "\x40\0\0\0\x40\0\0\0"s;
    const std::string sphere = box(
        "sv3d", box("svhd", std::string(5, 0)) + box("proj", box("prhd", std::string(16, 0)) + box("equi", bounds)));
    std::string file = read_file(counting("plain-lr.mp4", 30, 1));
    file.insert(file.rfind("avcC") - 4, sphere);
    for (const char* parent : {"moov", "trak", "mdia", "minf", "stbl", "stsd", "avc1"}) {
        const std::size_t end = file.rfind(parent);
        const std::size_t size = 256 * std::uint8_t(file[end - 2]) + std::uint8_t(file[end - 1]) + sphere.size();
        file.replace(end - 2, 2, {char(size / 256), char(size % 256)});
    }
    write_file(folder / "vr-lr.mp4", file);
    const auto projection = [&](const char* name) {
        return open_source({folder / name}, {}, Device::cpu())->next()->projection;
    };
    EXPECT_EQ(projection("vr-lr.mp4"), Projection{Projection::Kind::equirectangular});
    EXPECT_FALSE(projection("plain-lr.mp4").is_spherical());
}

TEST_F(Videos, FieldsThatAreEyesAreNotDeinterlaced) {
    const std::string source =
        "-f lavfi -i \"color=s=96x32,geq='16+219*mod(Y,2)':128:128\" -frames:v 1 -vf setfield=tff -flags +ildct -crf "
        "1 ";
    for (const auto& [tag, layout] :
         {std::pair("mono", Layout::rows), std::pair("row_interleaved_lr", Layout::automatic)}) {
        const RgbFrame result = std::move(
            read_frames({make("a.mkv", source + "-metadata:s:v stereo_mode=" + tag)}, with_layout(layout)).at(0));
        EXPECT_LT(result.left(9, 9).g, 5);
        EXPECT_GT(result.right(9, 9).g, 250);
    }
}

TEST_F(Videos, DamageThatCostsFramesIsReported) {
    const std::pair<const char*, const char*> cases[] = {{"sbs.mkv", "-c:v mjpeg -cluster_time_limit 300"},
                                                         {"sbs.avi", "-c:v mjpeg"},
                                                         {"sbs.ts", "-c:v libx264 -g 1"},
                                                         {"sbs.nut", "-c:v ffv1"},
                                                         {"sbs.mp4", "-c:v libx264 -g 1 -movflags faststart"}};
    for (const auto& [name, options] : cases) {
        const std::string whole = read_file(make(name, fmt::format("-f lavfi -i testsrc2=s=96x32:d=3 {}", options)));
        for (const std::size_t percent : {15, 50, 80}) {
            const std::size_t length = whole.size() / 20;
            write_file(folder / name, std::string(whole).replace(whole.size() * percent / 100, length, length, '\0'));
            testing::internal::CaptureStderr();
            const std::size_t count = read_frames({folder / name}, with(&SourceSettings::skip_damage, true)).size();
            EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("damaged")) << name << percent;
            EXPECT_TRUE(count > 40 && count < 75) << name << percent << " gives " << count;
        }
    }
}

TEST_F(Videos, AVariableRateIsNoDamage) {
    for (const char* name : {"sbs.mkv", "sbs.mp4", "sbs.avi"}) {
        const std::string path = counting(name, 30, 40, "-vf \"setpts='if(lt(N,20),N,3*N-30)'\" -fps_mode vfr");
        testing::internal::CaptureStderr();
        EXPECT_EQ(read_frames({path}).size(), 40u);
        EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
    }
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
