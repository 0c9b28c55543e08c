#include "core/for_each_pixel.hpp"

#include "core/portable.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/images.hpp"

namespace midview {
namespace {

struct AddPosition {
    ImageView<int> image;
    MIDVIEW_HD void operator()(int x, int y) const { image(x, y) += 1000 * y + x; }
};

struct Gather {
    int* sum_least_most;
    MIDVIEW_HD void operator()(int index) const {
        atomic_add(sum_least_most[0], index);
        atomic_min(sum_least_most[1], -index);
        atomic_max(sum_least_most[2], index);
    }
};

using ForEachPixel = OnEachDevice;
ON_EACH_DEVICE(ForEachPixel);

TEST_P(ForEachPixel, VisitsEveryPixelOnce) {
    for (Size size : {Size{1, 1}, Size{97, 61}, Size{700, 1}, Size{1, 300}, Size{0, 0}}) {
        Image<int> image(device, size);
        fill_bytes(device, image, 0);
        for_each_pixel(device, size, AddPosition{image});
        EXPECT_TRUE(
            same_pixels(to_host(device, image.view()), make_image(size, [](int x, int y) { return 1000 * y + x; })));
    }
}

TEST_P(ForEachPixel, AtomicsLoseNothing) {
    Image<int> totals(device, {3, 1});
    fill_bytes(device, totals, 0);
    for_each_index(device, 10'000, Gather{totals.data()});
    const Image<int> result = to_host(device, totals.view());
    EXPECT_EQ(result(0, 0), 9'999 * 10'000 / 2);
    EXPECT_EQ(result(1, 0), -9'999);
    EXPECT_EQ(result(2, 0), 9'999);
}

}  // namespace
}  // namespace midview
