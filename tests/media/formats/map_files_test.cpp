#include "media/formats/map_files.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "media/formats/still.hpp"
#include "tests/support/clips.hpp"

namespace midview {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;

TEST(DisparityFile, BothFormatsKeepZeroApartFromUnknown) {
    const ScratchFolder folder;
    const auto map =
        make_image({7, 5}, [](int x, int y) { return x == 3 ? kUnknownDisparity : Disparity(x + 999 * y); });
    for (const char* name : {"a.pfm", "a.PNG"}) {
        write_disparity(folder / name, map);
        EXPECT_TRUE(same_pixels(read_disparity(folder / name), map)) << name;
    }
}

TEST(DisparityFile, KittiRefusesWhatItCannotHold) {
    const ScratchFolder folder;
    for (const int value : {-1, 256 * kSubpixels}) {
        const auto map = make_image({2, 2}, [&](int, int) { return Disparity(value); });
        EXPECT_THAT(failure_of([&] { write_disparity(folder / "a.png", map); }), HasSubstr("PFM"));
    }
    EXPECT_TRUE(folder.names().empty());
    write_still(folder / "a.png", smooth_picture({4, 4}));
    EXPECT_THAT(failure_of([&] { read_disparity(folder / "a.png"); }), HasSubstr("16-bit"));
}

TEST(DisparityFile, KittiStoresAFewOutliersAsUnknown) {
    const ScratchFolder folder;
    const auto map_with = [](Disparity corner) {
        return make_image({20, 10}, [=](int x, int y) { return x + y == 0 ? corner : Disparity(80); });
    };
    write_disparity(folder / "a.png", map_with(-3));
    EXPECT_TRUE(same_pixels(read_disparity(folder / "a.png"), map_with(kUnknownDisparity)));
}

TEST(DisparityFile, PfmIsBottomUpInEitherByteOrder) {
    for (const std::string& file : {"Pf\n1 2\n-0.0039\n\0\0\x80\x3f\0\0\xc0\x7f"s, "Pf 1 2 1 \x3f\x80\0\0\x7f\xc0\0\0"s,
                                    "Pf\r\n1  2 \r\n-1.0\r\n\0\0\x80\x3f\0\0\xc0\x7f"s}) {
        const Image<float> values = parse_pfm("a", file);
        EXPECT_TRUE(std::isnan(values(0, 0)));
        EXPECT_EQ(values(0, 1), 1);
    }
}

TEST(DisparityFile, BadPfmsNameTheirFault) {
    const std::pair<const char*, const char*> cases[] = {{"Pf\n99999 99999\n-1\n", "too large"},
                                                         {"Pf\n4 4\n-1\nabc", "truncated"},
                                                         {"Pf\n1 1\n-1,0\nabcd", "header"},
                                                         {"Pf\n-1 1\n-1\nabcd", "damaged"},
                                                         {"hello", "neither"}};
    for (const auto& bad : cases) EXPECT_THAT(failure_of([&] { parse_pfm("a", bad.first); }), HasSubstr(bad.second));
}

TEST(DisparityFile, ColoursRunFromBlueToRed) {
    const auto map =
        make_image({3, 1}, [](int x, int) { return x == 2 ? kUnknownDisparity : Disparity(x * 256 - 128); });
    Image<Rgb> picture(map.size());
    colour_disparity(map, {-10, 10}, picture);
    EXPECT_GT(picture(0, 0).b, 2 * picture(0, 0).r);
    EXPECT_GT(picture(1, 0).r, 2 * picture(1, 0).b);
    EXPECT_EQ(picture(2, 0), (Rgb{0, 0, 0}));
}

}  // namespace
}  // namespace midview
