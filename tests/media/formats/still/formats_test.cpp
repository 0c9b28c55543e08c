// Checks single pictures in each format. OpenCV and FFmpeg serve as other people's readers and writers.
#include <zlib.h>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "media/formats/still/decoder.hpp"
#include "tests/media/formats/still/fixture.hpp"

namespace midview {
namespace {

cv::Mat as_bgr(const Image<Rgb>& picture) {
    cv::Mat bgr;
    cv::cvtColor(cv::Mat(picture.height(), picture.width(), CV_8UC3, const_cast<Rgb*>(picture.data())), bgr,
                 cv::COLOR_RGB2BGR);
    return bgr;
}

std::string with_last_chunk(const std::string& png, const std::string& type, const std::string& data) {
    const std::string body = type + data;
    return std::string(png).insert(
        png.size() - 12, big_endian(data.size(), 4) + body + big_endian(crc32(0, as_bytes(body), body.size()), 4));
}

TEST_F(Stills, OtherProgramsReadWhatIsWritten) {
    for (const char* name : {"a.png", "a.jpg", "a.tif", "a.webp", "a.bmp", "a.ppm"}) {
        write_still(folder / name, left, 100, {.full_chroma = true});
        EXPECT_LE(cv::norm(cv::imread(folder / name), as_bgr(left), cv::NORM_INF), name == "a.jpg"s ? 4 : 0) << name;
    }
    for (const char* name : {"b.png", "b.tif", "b.webp", "b.bmp"}) {
        write_still(folder / name, make_image({8, 8}, [](int x, int) {
                        return Rgba{60, 60, 60, Grey(x < 4 ? 255 : 0)};
                    }));
        EXPECT_NEAR(read_still(folder / name)(1, 1).g, 60, 2) << name;
        EXPECT_EQ(read_still(folder / name)(6, 1).g, 0) << name;
    }
}

TEST_F(Stills, FullChromaKeepsTheColoursOfNeighbouringRows) {
    const auto rows = make_image({32, 32}, [](int, int y) { return y % 2 ? Rgb{200, 40, 40} : Rgb{40, 200, 200}; });
    for (const char* extension : {".jpg", ".webp"}) {
        expect_picture(saved("full"s + extension, encoded(rows, extension, {.full_chroma = true})), rows, 45);
        EXPECT_LT(psnr(read_still(saved("half"s + extension, encoded(rows, extension))), rows), 20);
    }
}

TEST_F(Stills, EveryFormatTakesGreyAndAlpha) {
    for (const char* name : {"a.png", "a.jpg", "a.tif", "a.webp", "a.bmp", "a.ppm", "a.pgm"}) {
        write_still(folder / name, make_image({8, 8}, [](int, int) { return Grey(90); }));
        EXPECT_NEAR(read_still(folder / name)(4, 4).g, 90, 2) << name;
        write_still(folder / name, make_image({8, 8}, [](int, int) { return Rgba{60, 60, 60, 255}; }));
        EXPECT_NEAR(read_still(folder / name)(4, 4).g, 60, 2) << name;
    }
}

TEST_F(Stills, GreyAlphaAndDeepPicturesBecomeRgb) {
    const std::pair<cv::Mat, Rgb> cases[] = {{{4, 6, CV_8UC1, cv::Scalar(90)}, {90, 90, 90}},
                                             {{4, 6, CV_8UC4, cv::Scalar(10, 20, 30, 255)}, {30, 20, 10}},
                                             {{4, 6, CV_16UC3, cv::Scalar(10, 20, 30) * 257}, {30, 20, 10}},
                                             {{4, 6, CV_16UC3, cv::Scalar(10, 20, 30) * 256}, {30, 20, 10}}};
    for (const auto& [stored, colour] : cases) {
        for (const char* name : {"a.png", "a.tif"}) {
            ASSERT_TRUE(cv::imwrite(folder / name, stored));
            EXPECT_TRUE(same_pixels(read_still(folder / name), plain_picture({6, 4}, colour))) << name << stored.type();
        }
    }
    EXPECT_EQ(messages, "");
}

TEST_F(Stills, TransparentPartsBecomeBlackWithANotice) {
    ASSERT_TRUE(cv::imwrite(folder / "a.png", cv::Mat(4, 6, CV_16UC4, cv::Scalar(200, 0, 100, 51) * 257)));
    EXPECT_TRUE(same_pixels(read_still(folder / "a.png"), plain_picture({6, 4}, {20, 0, 40})));
    EXPECT_THAT(messages, HasSubstr("transparent"));
}

TEST_F(Stills, FewerBitsInSixteenAreScaled) {
    for (const int bits : {10, 12, 14, 16}) {
        cv::Mat words;
        as_bgr(left).convertTo(words, CV_16U, ((1 << bits) - 1) / 255.0);
        for (const char* name : {"a.png", "a.tif", "a.ppm"}) {
            ASSERT_TRUE(cv::imwrite(folder / name, words));
            EXPECT_TRUE(same_pixels(read_still(folder / name), left)) << name << bits;
        }
    }
    cv::Mat shifted;
    as_bgr(left).convertTo(shifted, CV_16U, 16);
    ASSERT_TRUE(cv::imwrite(folder / "b.png", shifted));
    expect_picture(folder / "b.png", left, 45);
    EXPECT_THAT(messages, AllOf(HasSubstr("use 10 of"), HasSubstr("use 14 of"), Not(HasSubstr("use 16 of"))));
}

TEST_F(Stills, BothEyesAndAllFramesShareOneNumberOfBits) {
    for (const auto& [name, level] : {std::pair{"l0.png", 1003}, {"r0.png", 1043}, {"l1.png", 161}, {"r1.png", 161}}) {
        ASSERT_TRUE(cv::imwrite(folder / name, cv::Mat(8, 8, CV_16UC1, cv::Scalar(level))));
    }
    const std::vector<RgbFrame> frames = read_frames({folder / "l%d.png", folder / "r%d.png"});
    EXPECT_EQ(frames.at(0).left(0, 0).g, 62);
    EXPECT_EQ(frames.at(0).right(0, 0).g, 65);
    EXPECT_EQ(frames.at(1).left(0, 0).g, 10);

    SourceSettings stated;
    stated.sample_bits = 16;
    EXPECT_EQ(read_frames({folder / "l0.png", folder / "r0.png"}, stated).at(0).left(0, 0).g, 4);
}

TEST_F(Stills, EveryContainersOrientationIsApplied) {
    for (int code = 1; code <= 8; ++code) {
        SCOPED_TRACE(code);
        const Image<Rgb> stored = stored_as(code, left);
        const std::string exif = exif_orientation(code), png = encoded(stored, ".png");
        expect_picture(saved("a.jpg", with_segment(encoded(stored), '\xe1', "Exif\0\0"s + exif)), left, 33);
        expect_picture(saved("a.png", with_last_chunk(png, "eXIf", exif)), left, 60);

        std::string hexadecimal = "Raw profile type exif\0\nexif\n      26\n"s;
        for (const unsigned char byte : exif) hexadecimal += fmt::format("{:02x}", byte);
        expect_picture(saved("b.png", with_last_chunk(png, "tEXt", hexadecimal + '\n')), left, 60);
        const std::string xmp = fmt::format("<a xmlns:t='http://ns.adobe.com/tiff/1.0/' t:Orientation='{}'/>", code);
        expect_picture(saved("c.png", with_last_chunk(png, "tEXt", "XML:com.adobe.xmp\0"s + xmp)), left, 60);

        // The written Exif block is overwritten in place.
        std::string webp = encoded(stored, ".webp", {{.exif = {{0x10f, {"Maker"}}}}, {}, true});
        expect_picture(saved("a.webp", webp.replace(webp.find("MM\0*"s), exif.size(), exif)), left, 60);
    }
}

TEST_F(Stills, ExifTurnsAPictureBeforeItIsSplit) {
    const std::string lying = encoded(stored_as(6, side_by_side(left, right)));
    expect_eyes(saved("a-lr.jpg", with_segment(lying, '\xe1', "Exif\0\0"s + exif_orientation(6))));
}

TEST_F(Stills, AvifAndGifAreStillsUnlessAnimated) {
    SKIP_WITHOUT_FFMPEG();
    write_still(folder / "half.png", left);
    shell(folder,
          "ffmpeg -i half.png -c:v libaom-av1 -cpu-used 8 -crf 4 -pix_fmt yuv444p a.avif "
          "-c:v libaom-av1 -cpu-used 8 -crf 4 -pix_fmt yuv420p10le deep.avif "
          "-vf 'split[a][b];[a]palettegen[p];[b][p]paletteuse=dither=none' a-sbs.gif && "
          "ffmpeg -loop 1 -i half.png -vf noise=alls=40:allf=t -frames:v 3 film-sbs.gif "
          "-frames:v 3 -c:v libaom-av1 -cpu-used 8 film-sbs.avif && cp a.avif a-sbs.avif");
    for (const char* name : {"a.avif", "deep.avif", "a-sbs.gif"}) expect_picture(folder / name, left, 28);
    // A still of this shape holds full-size eyes, and a video half-size ones.
    for (const char* name : {"a-sbs.avif", "a-sbs.gif"}) EXPECT_EQ(read_frames({folder / name}).at(0).left.width(), 32);
    for (const char* name : {"film-sbs.avif", "film-sbs.gif"}) EXPECT_EQ(read_frames({folder / name}).size(), 3u);
}

TEST_F(Stills, TheContentChoosesTheDecoder) {
    const std::string lying = encoded(stored_as(6, side_by_side(left, right)));
    for (const char* name : {"a-lr", "a-lr.dat", "a-lr.png"}) {
        expect_eyes(saved(name, with_segment(lying, '\xe1', "Exif\0\0"s + exif_orientation(6))));
    }
}

TEST_F(Stills, SpecialCharactersInANameAreLiteral) {
    for (const char* name : {"été 100%-lr.png", "-a%03d-lr.png", "a:b-lr.bmp", "a%d-lr.tif", "a%d-lr.bmp"}) {
        expect_eyes(saved(name, encoded(side_by_side(left, right), std::filesystem::path(name).extension())));
    }
}

TEST_F(Stills, BadFilesAreNamedWithTheCause) {
    const auto cut = [](const std::string& bytes) { return bytes.substr(0, bytes.size() * 3 / 4); };
    const std::string thumbnailed = with_segment(encoded(left), '\xe1', encoded(smooth_picture({8, 8})));
    std::string flipped = encoded(left, ".png");
    flipped[flipped.size() / 2] ^= 1;
    const std::pair<std::string, const char*> cases[] = {{folder / "missing.png", "No such file"},
                                                         {saved("empty.png", ""), "empty"},
                                                         {saved("text.png", "hello, world\n"), "not a picture"},
                                                         {saved("text.txt", std::string(900, 'a')), "not a picture"},
                                                         {saved("cut.jpg", cut(thumbnailed)), "truncated"},
                                                         {saved("cut.png", cut(encoded(left, ".png"))), "truncated"},
                                                         {saved("cut.tif", cut(encoded(left, ".tif"))), "truncated"},
                                                         {saved("cut.webp", cut(encoded(left, ".webp"))), "truncated"},
                                                         {saved("cut.ppm", cut(encoded(left, ".ppm"))), "damaged"},
                                                         {saved("flipped.png", flipped), "damaged"}};
    for (const auto& [path, cause] : cases) EXPECT_THAT(refusal(path), AllOf(HasSubstr(path), HasSubstr(cause)));
}

TEST_F(Stills, AnUnknownFormatIsNotCalledDamaged) {
    const std::string bytes = std::string("id=ImageMagick\0\1\2", 17) + std::string(900, '\x80');
    EXPECT_THAT(refusal(saved("a.miff", bytes)), AllOf(HasSubstr("in a format that"), Not(HasSubstr("damaged"))));
}

TEST_F(Stills, AnUnsupportedJpegIsNotCalledDamaged) {
    std::string lossless = encoded(left);
    lossless[lossless.find("\xff\xc0") + 1] = '\xc7';
    EXPECT_THAT(refusal(saved("a.jpg", lossless)), AllOf(HasSubstr("not supported"), Not(HasSubstr("damaged"))));
}

TEST_F(Stills, AJpegThatHasLostSomeBlocksIsReadWithAWarning) {
    std::string jpeg = encoded(left);
    EXPECT_EQ(read_still(saved("a.jpg", jpeg.erase(jpeg.size() - 400, 398))).size(), left.size());
    EXPECT_THAT(messages, HasSubstr("a.jpg is damaged"));
}

TEST_F(Stills, APictureOfAnUnusualSizeWithinTheLimitIsRead) {
    const Size size = {kMaxEyeSide, 2100};
    const std::string path =
        saved("a.pgm", fmt::format("P5 {} {} 255\n", size.width, size.height) + std::string(size.area(), 'a'));
    EXPECT_EQ(open_source({path}, with_layout(Layout::sbs), Device::cpu())->info().eye,
              (Size{size.width / 2, size.height}));
}

}  // namespace
}  // namespace midview
