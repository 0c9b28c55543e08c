#include "core/nn/activations.hpp"

#include <gtest/gtest.h>

namespace midview::nn {
namespace {

TEST(Activations, EqualTheStandardFunctionsFarBelowAHalfsPrecision) {
    for (int step = -8000; step <= 8000; ++step) {
        const float x = float(step) / 100, positive = std::exp(x), wide = x * x * x;
        ASSERT_NEAR(exp(x) / positive, 1, 2e-5) << x;
        ASSERT_NEAR(log(positive), x, 2e-5) << x;
        ASSERT_NEAR(tanh(x), std::tanh(x), 1e-5) << x;
        ASSERT_NEAR(sigmoid(x), 1 / (1 + 1 / positive), 1e-5) << x;
        ASSERT_NEAR(squash(wide), std::asinh(wide) / 2, 1e-5) << x;
    }
}

TEST(Activations, SaturateForTheLargestOutputsOfALayer) {
    EXPECT_EQ(tanh(65504), 1);
    EXPECT_EQ(tanh(-65504), -1);
    EXPECT_EQ(sigmoid(3 * 65504), 1);
    EXPECT_LT(sigmoid(-3 * 65504), 1e-30);
    EXPECT_EQ(exp(0), 1);
    EXPECT_EQ(squash(0), 0);
}

}  // namespace
}  // namespace midview::nn
