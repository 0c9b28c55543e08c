#include "stereo/raw_matcher.hpp"

#include <gmock/gmock.h>

#include <algorithm>

#include "core/error.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/images.hpp"

namespace midview {
namespace {

using MatchingEyes = OnEachDevice;
ON_EACH_DEVICE(MatchingEyes);

TEST_P(MatchingEyes, RefusesWhatDoesNotFitBeforeTouchingAPixel) {
    // Too large for any machine.
    const ImageView<const Grey> no_pixels{nullptr, kMaxEyeSide, 64 * kMaxEyeSide, kMaxEyeSide};
    EyeImages<Disparity> maps;
    RawMatcher matcher(device);
    EXPECT_THAT(
        [&] {
            matcher.match_eyes({{no_pixels, no_pixels}, {}, {0, 1023}}, {}, maps);
        },
        testing::ThrowsMessage<OutOfMemory>(
            testing::ContainsRegex("needs [0-9]+ MiB.*--volume-limit [0-9]+ would fit")));
}

// Past 2^32 cells, where an index of 32 bits would wrap and the last rows would be matched against the first.
TEST(MatchingEyesOnCuda, ReachesTheLastRowOfTheLargestPicture) {
    SKIP_WITHOUT_CUDA();
    const Device device = Device::cuda();
    if (device.free_memory() < std::size_t(40) << 30) GTEST_SKIP() << "the card has less than 40 GiB free";
    constexpr Size kSize{kMaxEyeSide, kMaxEyeSide};
    const auto shift = [](int y) { return 1 + y / 128; };
    const auto noise = [](unsigned x, unsigned y) {
        const unsigned mixed = (y * 2 * kMaxEyeSide + x) * 0x9e3779b1;
        return Grey((mixed ^ mixed >> 15) * 0x85ebca6b >> 24);
    };
    const Image<Grey> left = to_device(device, make_image(kSize, noise).view());
    const Image<Grey> right =
        to_device(device, make_image(kSize, [&](int x, int y) { return noise(x + shift(y), y); }).view());

    EyeImages<Disparity> maps;
    maps.resize(device, kSize);
    using enum MatcherKind;
    for (const auto& [matcher, paths] : {std::pair{local, 4}, {bp, 4}, {sgm, 2}, {sgm, 4}, {sgm, 8}}) {
        StereoSettings method;
        method.matcher = matcher;
        method.sgm.paths = paths;
        RawMatcher(device).match_eyes({{left, right}, {}, {0, 127}}, method, maps);
        for (Side side : kSides) {
            for (const int y : {64, 4160, kMaxEyeSide - 1}) {
                const Image<Disparity> row = to_host(device, maps[side].crop({256, y, kMaxEyeSide - 512, 1}));
                const auto right_answer = [&](Disparity found) { return whole_pixels(found) == shift(y); };
                EXPECT_GT(std::count_if(row.data(), row.data() + row.width(), right_answer), 0.99 * row.width())
                    << "matcher " << int(matcher) << ", " << paths << " paths"
                    << ", row " << y;
            }
        }
    }
}

}  // namespace
}  // namespace midview
