#include <gmock/gmock.h>
#include <opencv2/imgcodecs.hpp>

#include "media/formats/still.hpp"
#include "media/formats/still_decoder.hpp"
#include "tests/support/clips.hpp"

namespace midview {
namespace {

using namespace std::string_literals;
using testing::AllOf;
using testing::HasSubstr;

std::string big_endian(std::size_t value, int bytes) {
    std::string text;
    while (bytes-- > 0) text += char(value >> 8 * bytes);
    return text;
}

std::string with_segment(const std::string& jpeg, char marker, const std::string& payload) {
    return jpeg.substr(0, 2) + '\xff' + marker + big_endian(payload.size() + 2, 2) + payload + jpeg.substr(2);
}

/// Returns a TIFF header followed by a directory of one field.
std::string tiff_field(int tag, int type, std::size_t count, const std::string& value) {
    return "MM\0*\0\0\0\x08\0\1"s + big_endian(tag, 2) + big_endian(type, 2) + big_endian(count, 4) + value +
           "\0\0\0\0"s;
}

std::string multi_picture(const std::string& first, int first_type, const std::string& second, int second_type) {
    constexpr std::size_t kTiffStart = 10, kTableStart = 26, kTableBytes = 32;
    const std::size_t first_size = first.size() + kTiffStart - 2 + kTableStart + kTableBytes;
    const auto entry = [](int type, std::size_t size, std::size_t offset) {
        return big_endian(type, 4) + big_endian(size, 4) + big_endian(offset, 4) + big_endian(0, 4);
    };
    return with_segment(first, '\xe2',
                        "MPF\0"s + tiff_field(0xb002, 7, kTableBytes, big_endian(kTableStart, 4)) +
                            entry(first_type, first_size, 0) +
                            entry(second_type, second.size(), first_size - kTiffStart)) +
           second;
}

class Stills : public testing::Test {
protected:
    std::string encoded(const Image<Rgb>& picture, const std::string& extension = ".jpg") const {
        write_still(folder / ("encoded" + extension), picture, 100);
        return read_file(folder / ("encoded" + extension));
    }

    std::string saved(const std::string& name, const std::string& bytes) const {
        write_file(folder / name, bytes);
        return folder / name;
    }

    void expect_eyes(const std::string& path) const {
        const std::vector<RgbFrame> frames = read_frames({path});
        ASSERT_EQ(frames.size(), 1u);
        ASSERT_EQ(frames[0].left.size(), left.size()) << path;
        EXPECT_GT(psnr(frames[0].left, left), 33) << path;
        EXPECT_GT(psnr(frames[0].right, right), 33) << path;
    }

    std::string refusal(const std::string& path) const {
        const auto flat = [](ImageView<const Rgb>) { return Arrangement::flat; };
        return failure_of([&] { open_source({path}, {}, Device::cpu(), flat); });
    }

    const ScratchFolder folder;
    const Image<Rgb> left = smooth_picture({64, 48}, 0);
    const Image<Rgb> right = smooth_picture({64, 48}, 1);
};

TEST_F(Stills, AnMpoGivesItsTwoViews) {
    expect_eyes(saved("a.MPO", multi_picture(encoded(left), 0x020002, encoded(right), 0x020002)));
    expect_eyes(saved("renamed.jpg", read_file(folder / "a.MPO")));
    expect_eyes(saved("untyped.mpo", multi_picture(encoded(left), 0x030000, encoded(right), 0)));
}

TEST_F(Stills, ThumbnailsAndGainMapsAreNoSecondEye) {
    for (const int type : {0x010001, 0x050000, 0}) {
        EXPECT_THAT(refusal(saved("a.jpg", multi_picture(encoded(left), 0x030000, encoded(right), type))),
                    HasSubstr("ordinary 2D picture"));
    }
    const std::string small = encoded(smooth_picture({16, 12}));
    EXPECT_THAT(refusal(saved("a.mpo", multi_picture(encoded(left), 0x030000, small, 0))), HasSubstr("2D"));
}

TEST_F(Stills, JpsAndPnsAreCrossEyedUnlessADescriptorSaysOtherwise) {
    expect_eyes(saved("a.Jps", encoded(side_by_side(right, left))));
    expect_eyes(saved("a.pns", encoded(side_by_side(right, left), ".png")));
    const std::string left_first = "_JPSJPS_\0\4"s + big_endian(0x040201, 4);
    expect_eyes(saved("b.jps", with_segment(encoded(side_by_side(left, right)), '\xe3', left_first)));
}

TEST_F(Stills, SpecialCharactersInANameAreLiteral) {
    for (const char* name : {"été 100%-lr.png", "-a%03d-lr.png", "a:b-lr.bmp", "a%d-lr.tif"}) {
        expect_eyes(saved(name, encoded(side_by_side(left, right), std::filesystem::path(name).extension())));
    }
}

TEST_F(Stills, GreyAlphaAndDeepPicturesBecomeRgb) {
    const std::pair<cv::Mat, Rgb> cases[] = {{{4, 6, CV_8UC1, cv::Scalar(90)}, {90, 90, 90}},
                                             {{4, 6, CV_8UC4, cv::Scalar(10, 20, 30, 255)}, {30, 20, 10}},
                                             {{4, 6, CV_16UC3, cv::Scalar(10, 20, 30) * 257}, {30, 20, 10}}};
    for (const auto& [stored, colour] : cases) {
        for (const char* name : {"a.png", "a.tif"}) {
            ASSERT_TRUE(cv::imwrite(folder / name, stored));
            EXPECT_TRUE(same_pixels(read_still(folder / name), plain_picture({6, 4}, colour))) << name << stored.type();
        }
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

TEST_F(Stills, ExifTurnsAPictureBeforeItIsSplit) {
    const Image<Rgb> packed = side_by_side(left, right);
    const auto lying = make_image({48, 128}, [&](int x, int y) { return packed(127 - y, x); });
    const std::string clockwise = "Exif\0\0"s + tiff_field(0x112, 3, 1, "\0\6\0\0"s);
    expect_eyes(saved("a-lr.jpg", with_segment(encoded(lying), '\xe1', clockwise)));
}

TEST_F(Stills, BadFilesAreNamedWithTheCause) {
    const std::string pair = multi_picture(encoded(left), 0x020002, encoded(right), 0x020002);
    const auto cut = [](const std::string& bytes) { return bytes.substr(0, bytes.size() * 3 / 4); };
    const std::string thumbnailed = with_segment(encoded(left), '\xe1', encoded(smooth_picture({8, 8})));
    const std::pair<std::string, const char*> cases[] = {{folder / "missing.png", "No such file"},
                                                         {saved("empty.png", ""), "empty"},
                                                         {saved("text.png", "hello, world\n"), "not a picture"},
                                                         {saved("text.txt", std::string(900, 'a')), "not a picture"},
                                                         {saved("cut.jpg", cut(thumbnailed)), "truncated"},
                                                         {saved("cut.png", cut(encoded(left, ".png"))), "truncated"},
                                                         {saved("cut.ppm", cut(encoded(left, ".ppm"))), "damaged"},
                                                         {saved("cut.mpo", cut(pair)), "truncated"}};
    for (const auto& [path, cause] : cases) EXPECT_THAT(refusal(path), AllOf(HasSubstr(path), HasSubstr(cause)));
}

TEST_F(Stills, APictureOfAnUnusualSizeWithinTheLimitIsRead) {
    const Size size = {kMaxEyeSide, 2100};
    const std::string path =
        saved("a.pgm", fmt::format("P5 {} {} 255\n", size.width, size.height) + std::string(size.area(), 'a'));
    EXPECT_EQ(open_source({path}, with_layout(Layout::sbs), Device::cpu())->info().eye,
              (Size{size.width / 2, size.height}));
}

TEST_F(Stills, AtMostSixteenMpoEntriesAreRead) {
    const std::string index = "MPF\0"s + tiff_field(0xb002, 7, 64000, big_endian(26, 4)) + std::string(64000, '\0');
    EXPECT_EQ(parse_still_structure(with_segment(encoded(left), '\xe2', index)).value().parts.size(), 16u);
}

TEST_F(Stills, EveryTruncationIsDetected) {
    const std::string first = encoded(smooth_picture({8, 8}));
    const std::string pair = multi_picture(first, 0x020002, first, 0x020002);
    for (std::size_t length = 3; length <= pair.size(); ++length) {
        const std::string prefix = pair.substr(0, length);
        EXPECT_EQ(parse_still_structure(prefix).value().whole, length >= pair.size() - first.size());
    }
}

}  // namespace
}  // namespace midview
