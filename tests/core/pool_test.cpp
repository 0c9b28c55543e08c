#include "core/pool.hpp"

#include <gtest/gtest.h>

namespace midview {
namespace {

TEST(ImagePools, DoNotGrowWhenSizesComeInAnotherOrder) {
    ImagePool<int> pool;
    const auto hold_together = [&](const std::vector<int>& widths) {
        std::vector<SharedImage<int>> images(widths.size());
        for (std::size_t n = 0; n < widths.size(); ++n) images[n].allocate(pool, Device::cpu(), {widths[n], 1});
        return MemoryClaim::total(Memory::host);
    };
    std::vector<int> widths{10, 100, 1000};
    const std::size_t first = hold_together(widths);
    while (std::ranges::next_permutation(widths).found) EXPECT_EQ(hold_together(widths), first);
    EXPECT_EQ(hold_together({1500}), first + 500 * sizeof(int)) << "the largest image is the one to grow";
}

TEST(Pools, ReturnTheMostRecentlyReleasedOfEqualObjects) {
    Pool<int> pool;
    std::shared_ptr<int> early = pool.take(), late = pool.take();
    const int* const expected = late.get();
    early.reset();
    late.reset();
    EXPECT_EQ(pool.take().get(), expected);
}

}  // namespace
}  // namespace midview
