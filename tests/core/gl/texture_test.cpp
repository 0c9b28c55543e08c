#include "core/gl/texture.hpp"

#include <gtest/gtest.h>

#include "core/error.hpp"
#include "core/gl/context.hpp"
#include "tests/support/memory_cap.hpp"

namespace midview::gl {
namespace {

TEST(Texture, IsCountedWhileItLives) {
    const auto context = hold_context(Device::cpu());
    const std::size_t before = MemoryClaim::total(Memory::gpu);
    const int objects = live_objects();
    {
        const Texture texture({100, 50}, Format::rgba8);
        EXPECT_EQ(MemoryClaim::total(Memory::gpu), before + 20'000);
        EXPECT_NE(texture.alpha_alias(), texture.name());
        EXPECT_EQ(live_objects(), objects + 2);
    }
    EXPECT_EQ(live_objects(), objects);
    EXPECT_EQ(MemoryClaim::total(Memory::gpu), before);
}

TEST(Texture, RefusesWhatTheDriverCannotHold) {
    const auto context = hold_context(Device::cpu());
    EXPECT_THROW(Texture({1 << 20, 1}, Format::rgba8), OutOfMemory);
}

TEST(Texture, ReportsALackOfMemoryAndLeavesTheContextUsable) {
    SKIP_WITH_SANITIZERS();
    const auto context = hold_context(Device::cpu());
    if (!renderer_name().starts_with("llvmpipe")) GTEST_SKIP() << "its textures are not in host memory";
    const MemoryCap cap(getpid(), 100);
    EXPECT_THROW(Texture({8192, 8192}, Format::rgba8), OutOfMemory);
    EXPECT_NO_THROW(Texture({64, 64}, Format::rgba8));
}

}  // namespace
}  // namespace midview::gl
