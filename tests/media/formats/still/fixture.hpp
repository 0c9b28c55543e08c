// What the tests of stills share: a pair of eyes, and ways to build files byte by byte.
#pragma once

#include <gmock/gmock.h>

#include "core/log.hpp"
#include "media/formats/still.hpp"
#include "tests/support/clips.hpp"

namespace midview {

using namespace std::string_literals;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

inline std::string big_endian(std::size_t value, int bytes) {
    std::string text;
    while (bytes-- > 0) text += char(value >> 8 * bytes);
    return text;
}

inline std::string little_endian(std::size_t value, int bytes) {
    const std::string big = big_endian(value, bytes);
    return {big.rbegin(), big.rend()};
}

inline std::string with_segment(const std::string& jpeg, char marker, const std::string& payload) {
    return jpeg.substr(0, 2) + '\xff' + marker + big_endian(payload.size() + 2, 2) + payload + jpeg.substr(2);
}

/// Returns a TIFF directory of one field, which takes 18 bytes.
inline std::string tiff_directory(int tag, int type, std::size_t count, const std::string& value) {
    return "\0\1"s + big_endian(tag, 2) + big_endian(type, 2) + big_endian(count, 4) + value + "\0\0\0\0"s;
}

/// Returns a TIFF header followed by such a directory.
inline std::string tiff_field(int tag, int type, std::size_t count, const std::string& value) {
    return "MM\0*\0\0\0\x08"s + tiff_directory(tag, type, count, value);
}

inline std::string exif_orientation(int code) {
    return tiff_field(0x112, 3, 1, big_endian(code << 16, 4));
}

/// Returns a picture as it is stored under one of TIFF's orientations, which name where its first row and column lie.
inline Image<Rgb> stored_as(int orientation, const Image<Rgb>& upright) {
    const int right = upright.width() - 1, bottom = upright.height() - 1;
    return make_image(orientation < 5 ? upright.size() : Size{upright.height(), upright.width()}, [&](int x, int y) {
        const Offset places[] = {{x, y}, {right - x, y}, {right - x, bottom - y}, {x, bottom - y},
                                 {y, x}, {right - y, x}, {right - y, bottom - x}, {y, bottom - x}};
        return upright(places[orientation - 1].x, places[orientation - 1].y);
    });
}

class Stills : public testing::Test {
protected:
    std::string encoded(const Image<Rgb>& picture, const std::string& extension = ".jpg",
                        const StillExtras& extras = {}) const {
        write_still(folder / ("encoded" + extension), picture, 100, extras);
        return read_file(folder / ("encoded" + extension));
    }

    std::string saved(const std::string& name, const std::string& bytes) const {
        write_file(folder / name, bytes);
        return folder / name;
    }

    void expect_picture(const std::string& path, const Image<Rgb>& expected, double decibels) const {
        const Image<Rgb> picture = read_still(path);
        ASSERT_EQ(picture.size(), expected.size()) << path;
        EXPECT_GT(psnr(picture, expected), decibels) << path;
    }

    void expect_eyes(const std::string& path, double decibels = 33) const {
        const std::vector<RgbFrame> frames = read_frames({path});
        ASSERT_EQ(frames.size(), 1u);
        ASSERT_EQ(frames[0].left.size(), left.size()) << path;
        EXPECT_GT(psnr(frames[0].left, left), decibels) << path;
        EXPECT_GT(psnr(frames[0].right, right), decibels) << path;
    }

    std::string refusal(const std::string& path) const {
        const auto flat = [](ImageView<const Rgb>) { return Arrangement::flat; };
        return failure_of([&] { open_source({path}, {}, Device::cpu(), flat); });
    }

    const ScratchFolder folder;
    const Image<Rgb> left = smooth_picture({64, 48}, 0);
    const Image<Rgb> right = smooth_picture({64, 48}, 1);

    std::string messages;  ///< What the test's own thread has logged.
    const LogRedirect redirect{[this](Severity, std::string_view message) { messages += message; }};
};

}  // namespace midview
