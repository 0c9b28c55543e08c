#include "render/rules/lanes.hpp"

#include <gtest/gtest.h>

#include <bit>
#include <cmath>

namespace midview::lanes {
namespace {

TEST(Lanes, LogarithmAndExponentialHaveFourDigits) {
    for (int step = -3000; step < 3000; step += kLanes) {
        const Reals x = to_real(from_lanes([&](int lane) { return step + lane; })) / 40;
        const Reals power = fast_exp(x), logarithm = fast_log(power);
        for (int lane = 0; lane < kLanes; ++lane) {
            ASSERT_NEAR(power[lane] / std::exp(x[lane]), 1, 2e-4) << x[lane];
            ASSERT_NEAR(logarithm[lane], std::log(power[lane]), 1e-4) << x[lane];
        }
    }
}

TEST(Lanes, HalvesRoundUpwardsOnBothSidesOfZero) {
    for (int quarter = -20; quarter <= 20; ++quarter) {
        const float value = float(quarter) / 4;
        EXPECT_EQ(rounded(Reals{} + value)[0], int(std::floor(value + 0.5f))) << value;
    }
}

TEST(Lanes, GatheredColoursKeepTheirDistance) {
    const Rgba pixels[] = {{0, 255, 7, 255}, {255, 0, 200, 255}, {128, 127, 129, 255}, {9, 9, 255, 255}};
    const ImageView<const Rgba> image{pixels, 2, 2, 2};
    const Ints colours = gather_clamped(image, Ints{-3, 1, 0, 5}, Ints{0, -1, 9, 1});
    for (const Rgba other : pixels) {
        const Ints distances = word_distance(colours, in_all_lanes(std::bit_cast<int>(other)));
        for (int lane = 0; lane < kLanes; ++lane) EXPECT_EQ(distances[lane], colour_distance(pixels[lane], other));
    }
}

}  // namespace
}  // namespace midview::lanes
