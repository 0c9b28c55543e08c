// Checks that colour profiles and Exif fields pass from a photograph to an output.
#include <lcms2.h>

#include "media/formats/still/decoder.hpp"
#include "tests/media/formats/still/fixture.hpp"

namespace midview {
namespace {

constexpr int kMake = 0x10f, kExposureTime = 0x829a, kIso = 0x8827, kDateTaken = 0x9003, kLatitude = 2;

const ExifValues kWithoutLocation = {{kMake, {"Maker"}},
                                     {kExposureTime, {.numbers = {1.0 / 256}}},
                                     {kIso, {.numbers = {400}}},
                                     {kDateTaken, {"2014:03:02 14:17:39"}}};

ExifValues with_location() {
    ExifValues values = kWithoutLocation;
    values.insert(
        {{0, {.numbers = {2, 3, 0, 0}}}, {1, {"N"}}, {kLatitude, {.numbers = {51, 30, 12.5}}}, {5, {.numbers = {1}}}});
    return values;
}

/// Returns a profile with the primaries of Adobe RGB.
std::string wide_profile(double gamma = 2.2) {
    const cmsCIExyY white = {0.3127, 0.3290, 1};
    const cmsCIExyYTRIPLE primaries = {{0.64, 0.33, 1}, {0.21, 0.71, 1}, {0.15, 0.06, 1}};
    const auto curve = own<cmsFreeToneCurve>(cmsBuildGamma(nullptr, gamma));
    cmsToneCurve* const curves[] = {curve.get(), curve.get(), curve.get()};
    const auto profile = own<cmsCloseProfile>(cmsCreateRGBProfile(&white, &primaries, curves));
    std::string bytes(4096, '\0');
    auto size = cmsUInt32Number(bytes.size());
    EXPECT_TRUE(cmsSaveProfileToMem(profile.get(), bytes.data(), &size));
    return bytes.substr(0, Bytes{bytes}.number(0, 4));
}

class Metadata : public Stills {
protected:
    const std::string profile = wide_profile();
    const Image<Rgb> in_wide = plain_picture({16, 16}, {150, 100, 60});
    const Image<Rgb> in_srgb = plain_picture({16, 16}, {167, 100, 55});  ///< The same colour.
};

TEST_F(Metadata, EveryFormatThatHasAPlaceForItKeepsIt) {
    for (const char* extension : {".jpg", ".png", ".tif", ".webp"}) {
        SCOPED_TRACE(extension);
        PhotoReader reader({.location = true}, "out.png");
        const std::string path = saved("a"s + extension, encoded(in_wide, extension, {{profile, with_location()}}));
        EXPECT_GT(psnr(reader.read(path), in_wide), 43);
        EXPECT_EQ(reader.metadata().profile, profile);
        EXPECT_EQ(reader.metadata().exif, with_location());
    }
}

TEST_F(Metadata, APaddedProfileStillReachesAPng) {
    expect_picture(saved("a.png", encoded(in_wide, ".png", {{profile + "\0\0"s}})), in_srgb, 45);
}

TEST_F(Metadata, AnAvifInDisplayP3GetsAProfile) {
    SKIP_WITHOUT_FFMPEG();
    write_still(folder / "a.png", in_wide);
    shell(folder,
          "ffmpeg -i a.png -c:v libaom-av1 -crf 0 -pix_fmt yuv444p -vf scale=out_range=pc -color_range pc "
          "-color_primaries smpte432 -color_trc iec61966-2-1 -colorspace smpte170m a.avif");
    PhotoReader reader({}, "out.png");
    const Image<Rgb> kept = reader.read(folder / "a.avif");
    EXPECT_GT(psnr(kept, in_wide), 43);
    expect_picture(saved("b.png", encoded(kept, ".png", {reader.metadata()})), plain_picture({16, 16}, {159, 97, 51}),
                   43);
}

TEST_F(Metadata, TheLocationIsLeftOutUnlessAskedFor) {
    PhotoReader reader({}, "out.jpg");
    reader.read(saved("a.jpg", encoded(left, ".jpg", {{.exif = with_location()}})));
    EXPECT_EQ(reader.metadata().exif, kWithoutLocation);
}

TEST_F(Metadata, ColoursBecomeSrgbWhereTheProfileIsLeftOut) {
    const std::string path = saved("a.png", encoded(in_wide, ".png", {{profile, with_location()}}));
    expect_picture(path, in_srgb, 45);
    PhotoReader for_bmp({}, "out.bmp"), without({.kept = false}, "out.png");
    for (PhotoReader* reader : {&for_bmp, &without}) {
        EXPECT_GT(psnr(reader->read(path), in_srgb), 45);
        EXPECT_EQ(reader->metadata().profile, "");
    }
    EXPECT_TRUE(without.metadata().exif.empty());
}

TEST_F(Metadata, TheRightEyeIsConvertedToTheLeftOnesColourSpace) {
    SourceSettings settings;
    settings.keep_profile = true;
    const std::vector<RgbFrame> frames = read_frames(
        {saved("l.png", encoded(in_wide, ".png", {{profile}})), saved("r.png", encoded(in_srgb, ".png"))}, settings);
    EXPECT_TRUE(same_pixels(frames.at(0).left, in_wide));
    EXPECT_GT(psnr(frames[0].right, in_wide), 45);
    EXPECT_EQ(frames[0].frame->metadata->profile, profile);
}

TEST_F(Metadata, LinearLightIsNotKeptInEightBits) {
    PhotoReader reader({}, "out.png");
    const std::string linear = encoded(plain_picture({4, 4}, {51, 51, 51}), ".png", {{wide_profile(1)}});
    EXPECT_NEAR(reader.read(saved("a.png", linear))(0, 0).g, 124, 1);
    EXPECT_EQ(reader.metadata().profile, "");
}

TEST_F(Metadata, AnUnusableProfileIsIgnoredWithAWarning) {
    expect_picture(saved("a.tif", encoded(left, ".tif", {{std::string(300, 'x')}})), left, 60);
    EXPECT_THAT(messages, HasSubstr("colour profile"));
}

}  // namespace
}  // namespace midview
