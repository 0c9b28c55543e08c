#include "rig/calibration/metric_depth.hpp"

#include <gmock/gmock.h>

#include <cstring>

#include "core/error.hpp"
#include "tests/support/images.hpp"

namespace midview {
namespace {

constexpr RectifiedCamera kCamera{.focal = {500, 500}, .centre = {1, -1}, .disparity_offset = 5, .baseline = 0.1f};

Image<float> sample_depth() {
    const Disparity values[] = {20 * kSubpixels, kUnknownDisparity, -5 * kSubpixels, 0};
    return metric_depth(make_image({4, 1}, [&](int x, int) { return values[x]; }), kCamera);
}

TEST(Depth, IsBaselineTimesFocalLengthOverParallax) {
    const Image<float> depth = sample_depth();
    EXPECT_FLOAT_EQ(depth(0, 0), 2);
    EXPECT_EQ(depth(1, 0), INFINITY);
    EXPECT_EQ(depth(2, 0), INFINITY);
    EXPECT_FLOAT_EQ(depth(3, 0), 10);
}

TEST(Depth, APointCloudHoldsTheFinitePointsWithTheirColours) {
    const auto colour = make_image({4, 1}, [](int x, int) { return Rgba{Grey('a' + x), 'g', 'b', 255}; });
    const std::string ply = point_cloud_ply(sample_depth(), colour, kCamera);
    EXPECT_THAT(ply, ::testing::HasSubstr("element vertex 2\n"));
    const std::string vertices = ply.substr(ply.find("end_header\n") + 11);
    ASSERT_EQ(vertices.size(), 30u);
    float position[3];
    std::memcpy(position, vertices.data() + 15, sizeof(position));
    EXPECT_THAT(position, ::testing::Pointwise(::testing::FloatEq(), {0.04f, 0.02f, 10.0f}));
    EXPECT_EQ(vertices.substr(27), "dgb");
}

TEST(Depth, NeedsACalibration) {
    EXPECT_THROW(metric_camera(nullptr), UsageError);
}

}  // namespace
}  // namespace midview
