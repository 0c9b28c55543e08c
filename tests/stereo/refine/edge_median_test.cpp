#include "stereo/refine/edge_median.hpp"

#include "tests/support/devices.hpp"
#include "tests/support/images.hpp"

namespace midview {
namespace {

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
