#include "core/scratch.hpp"

#include "tests/support/devices.hpp"
#include "tests/support/images.hpp"

namespace midview {
namespace {

using Scratches = OnEachDevice;
ON_EACH_DEVICE(Scratches);

TEST_P(Scratches, GiveImagesThatDoNotOverlap) {
    Scratch scratch(device);
    const auto [first, none, second] = scratch.images<std::uint8_t, int, int>({301, 3}, {}, {5, 7});
    device.fill_bytes(first.data, 1, first.size().area());
    device.fill_bytes(second.data, 0, second.size().area() * sizeof(int));
    EXPECT_TRUE(none.empty());
    EXPECT_TRUE(
        same_pixels(to_host(device, first), make_image(Size{301, 3}, [](int, int) { return std::uint8_t(1); })));
    EXPECT_TRUE(same_pixels(to_host(device, second), make_image(Size{5, 7}, [](int, int) { return 0; })));
}

TEST_P(Scratches, ShareMemoryOnlyOnOneCudaStream) {
    Scratch one(device), another(device), elsewhere(device.sibling());
    const std::byte* memory = one.bytes(1000);
    EXPECT_EQ(another.bytes(500) == memory, device.is_cuda());
    EXPECT_NE(elsewhere.bytes(500), memory);
}

TEST_P(Scratches, ReturnTheirMemoryThoughOthersRemain) {
    Scratch small(device);
    const std::size_t before = MemoryClaim::total(device.memory());
    Scratch(device).bytes(1 << 24);
    small.bytes(100);
    EXPECT_LT(MemoryClaim::total(device.memory()), before + (1 << 20));
}

}  // namespace
}  // namespace midview
