#include "stereo/refine/filters.hpp"

#include <algorithm>
#include <array>
#include <vector>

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

TEST_P(Filters, ConsistencyCheckKeepsOnlyWhatTheOtherEyeConfirms) {
    const Size size{12, 1};
    const auto own = to_device(device, make_image(size, [](int, int) { return Disparity(3 * kSubpixels); }).view());
    const auto other = to_device(
        device, make_image(size, [](int x, int) { return Disparity(3 * kSubpixels + (x == 5 ? 17 : 16)); }).view());
    for (Side side : kSides) {
        Image<Disparity> checked(device, size);
        check_consistency(device, side, own, other, 16, checked);
        const auto expected = make_image(size, [&](int x, int) {
            const bool fails = side == Side::left ? x < 3 || x == 8 : x > 8 || x == 2;
            return fails ? kUnknownDisparity : Disparity(3 * kSubpixels);
        });
        EXPECT_TRUE(same_pixels(to_host(device, checked.view()), expected));
    }
}

void remove_speckles_by_flood_fill(Image<Disparity>& map, int min_area) {
    auto seen = make_image(map.size(), [&](int x, int y) { return map(x, y) == kUnknownDisparity; });
    for (int start = 0; start < int(map.size().area()); ++start) {
        if (std::exchange(seen.data()[start], true)) continue;
        std::vector<std::pair<int, int>> component{{start % map.width(), start / map.width()}};
        for (std::size_t next = 0; next < component.size(); ++next) {
            const auto [x, y] = component[next];
            for (const auto& [u, v] : {std::pair{x - 1, y}, {x + 1, y}, {x, y - 1}, {x, y + 1}}) {
                if (!map.view().contains(u, v) || seen(u, v) || std::abs(map(u, v) - map(x, y)) > kSubpixels) continue;
                seen(u, v) = true;
                component.emplace_back(u, v);
            }
        }
        if (int(component.size()) >= min_area) continue;
        for (const auto& [x, y] : component) map(x, y) = kUnknownDisparity;
    }
}

using Speckles = OnEachDevice;
ON_EACH_DEVICE(Speckles);

TEST_P(Speckles, EqualAFloodFill) {
    for (Size size : {Size{1, 1}, Size{97, 61}, Size{333, 187}, Size{1, 200}}) {
        for (int steepness : {0, 1, 2, 3}) {  // The maps range from wide flat regions to thousands of speckles.
            auto map = make_image(size, [&](int x, int y) {
                return grey_texture(x, y, 1) < 90 ? kUnknownDisparity : Disparity(steepness * grey_texture(x, y) - 200);
            });
            auto on_device = to_device(device, map.view());
            Image<int> workspace(device, speckle_workspace(map.size()));
            remove_speckles(device, 20 * steepness + 40, on_device, workspace);
            remove_speckles_by_flood_fill(map, 20 * steepness + 40);
            EXPECT_TRUE(same_pixels(to_host(device, on_device.view()), map));
        }
    }
}

constexpr Size kSize{96, 64};
constexpr Rgba kGrey{100, 100, 100, 255};

class HoleFilling : public OnEachDevice {
protected:
    /// Fills the left map. The first three arguments are functions that give a pixel of their image.
    template <class Colour, class Left, class Right>
    Image<Disparity> fill_left(Colour colour, Left left, Right right, DisparityRange range = {0, 63}) {
        const auto upload = [&](auto pixel) { return to_device(device, make_image(kSize, pixel).view()); };
        Image<Disparity> filled(device, kSize);
        HoleFiller filler;
        filler.fill(device, Side::left, upload(colour), {upload(left), upload(right)}, range, 8, filled);
        return to_host(device, filled.view());
    }

    static Rgba grey(int /*x*/, int /*y*/) { return kGrey; }
    static Disparity unknown(int /*x*/, int /*y*/) { return kUnknownDisparity; }
    static Disparity pixels(int disparity) { return Disparity(disparity * kSubpixels); }
};
ON_EACH_DEVICE(HoleFilling);

TEST_P(HoleFilling, TakesTheBackgroundInAnOcclusionWhateverTheColours) {
    const auto left = [](int x, int) { return x < 40 ? pixels(4) : x < 56 ? kUnknownDisparity : pixels(20); };
    const auto right = [](int x, int) { return x < 36 ? pixels(4) : pixels(20); };
    const Image<Disparity> filled = fill_left(grey, left, right);
    for (int x = 40; x < 56; ++x) EXPECT_EQ(filled(x, 30), pixels(4)) << x;
    EXPECT_EQ(filled(56, 30), pixels(20));
}

TEST_P(HoleFilling, FollowsColourWhereTheOtherEyeKnowsNothing) {
    const auto colour = [](int x, int) { return x < 45 ? kGrey : Rgba{200, 30, 30, 255}; };
    const auto left = [](int x, int) { return x < 30 ? pixels(4) : x < 70 ? kUnknownDisparity : pixels(20); };
    const Image<Disparity> filled = fill_left(colour, left, unknown);
    EXPECT_EQ(filled(44, 30), pixels(4));
    EXPECT_EQ(filled(45, 30), pixels(20));
}

TEST_P(HoleFilling, ExtrapolatesASlantIntoTheSideStrip) {
    const auto plane = [](int x, int y) { return Disparity(pixels(40) - 3 * x + 2 * y); };
    const Image<Disparity> filled = fill_left(
        grey, [&](int x, int y) { return x < 40 ? kUnknownDisparity : plane(x, y); }, unknown);
    EXPECT_NEAR(filled(0, 30), plane(0, 30), kSubpixels);  // A flat fill would be 7.5 px off.
}

/// Rays pass over no pixel, however far they go, and they turn at no band's end.
TEST_P(HoleFilling, ReachesOneKnownPixelFromExactlyItsLines) {
    const Size size{211, 135};
    // With stripes, no pixel shares its result with another.
    const auto stripes = [](int x, int) { return x % 2 == 0 ? kGrey : Rgba{0, 0, 0, 255}; };
    const auto colour = to_device(device, make_image(size, stripes).view());
    const auto nothing = to_device(device, make_image(size, unknown).view());
    HoleFiller filler;
    Image<Disparity> filled(device, size);
    for (const auto& [u, v] : {std::pair{0, 0}, {210, 134}, {96, 63}, {31, 101}}) {
        const auto only_one = [u = u, v = v](int x, int y) { return x == u && y == v ? pixels(7) : kUnknownDisparity; };
        const auto map = to_device(device, make_image(size, only_one).view());
        for (const int directions : {4, 8, 16}) {
            filler.fill(device, Side::left, colour, {map, nothing}, {0, 63}, directions, filled);
            const auto expected = make_image(size, [&, u = u, v = v](int x, int y) {
                const bool on_axis = x == u || y == v, on_diagonal = std::abs(x - u) == std::abs(y - v);
                const bool between = x - u == (y >> 1) - (v >> 1) || x - u == (-y >> 1) - (-v >> 1) ||
                                     y - v == (x >> 1) - (u >> 1) || y - v == (-x >> 1) - (-u >> 1);
                return pixels(on_axis || (directions >= 8 && on_diagonal) || (directions == 16 && between) ? 7 : 0);
            });
            EXPECT_TRUE(same_pixels(to_host(device, filled.view()), expected)) << u << " " << v << " " << directions;
        }
    }
}

TEST_P(HoleFilling, IsDenseEvenWithNothingKnown) {
    EXPECT_TRUE(
        same_pixels(fill_left(grey, unknown, unknown, {5, 9}), make_image(kSize, [](int, int) { return pixels(5); })));
}

class EdgeMedian : public OnEachDevice {
protected:
    Image<Disparity> filter(const Image<Disparity>& map) {
        const auto colour = make_image(map.size(), [](int x, int) {
            return x < 20 ? Rgba{20, 20, 20, 255} : Rgba{200, 90, 20, 255};
        });
        Image<Disparity> filtered(device, map.size());
        edge_aware_median(device, to_device(device, colour.view()), to_device(device, map.view()), 2, filtered);
        return to_host(device, filtered.view());
    }
};
ON_EACH_DEVICE(EdgeMedian);

TEST_P(EdgeMedian, MovesADepthEdgeOntoTheColourEdge) {
    const auto step_at = [](int edge) {
        return make_image({41, 13}, [=](int x, int) { return Disparity(x < edge ? -30 : 300); });
    };
    EXPECT_TRUE(same_pixels(filter(step_at(18)), step_at(20)));
}

TEST_P(EdgeMedian, LeavesASteepPlaneAlone) {
    const auto plane = make_image({41, 13}, [](int x, int y) { return Disparity(9 * x + 14 * y); });
    const Image<Disparity> filtered = filter(plane);
    for (int x = 4; x < 37; ++x) EXPECT_EQ(filtered(x, 6), plane(x, 6));
}

}  // namespace
}  // namespace midview
