#include <gmock/gmock.h>

#include "core/cuda_detection.hpp"
#include "core/error.hpp"
#include "core/image.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/images.hpp"

namespace midview {
namespace {

using testing::HasSubstr;

TEST(MissingCuda, IsExplainedWithItsRemedy) {
    EXPECT_THAT(explain_missing_cuda({false, 13000, 0, ""}), HasSubstr("no NVIDIA card"));
    EXPECT_THAT(explain_missing_cuda({true, 0, 0, ""}), HasSubstr("without the CUDA toolkit; install"));
    EXPECT_THAT(explain_missing_cuda({true, 13000, 0, ""}), HasSubstr("install NVIDIA's driver"));
    EXPECT_THAT(explain_missing_cuda({true, 13000, 12040, ""}),
                HasSubstr("supports CUDA 12.4, and this program was built with 13.0"));
    EXPECT_THAT(explain_missing_cuda({true, 12080, 12040, "busy"}), HasSubstr("busy"));
}

using Images = OnEachDevice;
ON_EACH_DEVICE(Images);

TEST_P(Images, CopyACrop) {
    const auto whole = to_device(device, make_image({40, 30}, [](int x, int y) { return 100 * y + x; }).view());
    const auto expected = make_image({7, 5}, [](int x, int y) { return 100 * (y + 2) + x + 3; });
    EXPECT_TRUE(same_pixels(to_host(device, whole.view().crop({3, 2, 7, 5})), expected));
}

TEST_P(Images, OnlyGrowAndCountTheirBytes) {
    const std::size_t before = MemoryClaim::total(device.memory());
    {
        Image<int> image(device, {100, 100});
        const int* first = image.data();
        EXPECT_EQ(image.resize(device, {50, 200}).data, first);
        EXPECT_EQ(image.resize(device, {3, 3}).data, first);
        EXPECT_EQ(MemoryClaim::total(device.memory()) - before, 40'000u);
    }
    EXPECT_EQ(MemoryClaim::total(device.memory()), before);
}

TEST_P(Images, SurviveAFailedAllocation) {
    Image<int> image;
    EXPECT_THROW(image.resize(device, {1 << 24, 1 << 24}), Error);
    EXPECT_TRUE(image.empty());
    EXPECT_NE(image.resize(device, {4, 4}).data, nullptr);
}

}  // namespace
}  // namespace midview
