#include "stereo/refine/filters.hpp"

#include <algorithm>
#include <array>

#include "tests/support/devices.hpp"
#include "tests/support/images.hpp"

namespace midview {
namespace {

using Filters = OnEachDevice;
ON_EACH_DEVICE(Filters);

TEST_P(Filters, MedianEqualsASort) {
    for (Size size : {Size{1, 1}, Size{97, 61}, Size{2, 7}}) {
        const auto map = make_image(size, [](int x, int y) { return Disparity(grey_texture(4 * x, 4 * y) - 128); });
        const auto expected = make_image(size, [&](int x, int y) {
            std::array<Disparity, 9> window{};
            for (int n = 0; n < 9; ++n) window[n] = map.view().clamped(x + n % 3 - 1, y + n / 3 - 1);
            std::sort(window.begin(), window.end());
            return window[4];
        });
        Image<Disparity> filtered(device, size);
        median_3x3(device, to_device(device, map.view()), filtered);
        EXPECT_TRUE(same_pixels(to_host(device, filtered.view()), expected));
    }
}

TEST_P(Filters, CrossCheckKeepsOnlyWhatTheOtherEyeConfirms) {
    const Size size{12, 1};
    const auto own = to_device(device, make_image(size, [](int, int) { return Disparity(3 * kSubpixels); }).view());
    const auto other = to_device(
        device, make_image(size, [](int x, int) { return Disparity(3 * kSubpixels + (x == 5 ? 17 : 16)); }).view());
    for (Side side : kSides) {
        Image<Disparity> checked(device, size);
        cross_check(device, side, own, other, 16, checked);
        const auto expected = make_image(size, [&](int x, int) {
            const bool fails = side == Side::left ? x < 3 || x == 8 : x > 8 || x == 2;
            return fails ? kUnknownDisparity : Disparity(3 * kSubpixels);
        });
        EXPECT_TRUE(same_pixels(to_host(device, checked.view()), expected));
    }
}

}  // namespace
}  // namespace midview
