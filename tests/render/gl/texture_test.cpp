#include "render/gl/texture.hpp"

#include <gtest/gtest.h>

#include "core/error.hpp"
#include "render/gl/context.hpp"

namespace midview::gl {
namespace {

TEST(Texture, IsCountedWhileItLives) {
    const auto context = hold_context(Device::cpu());
    const std::size_t before = GpuMemoryClaim::total();
    const int objects = live_objects();
    {
        const Texture texture({100, 50}, Format::rgba16i);
        EXPECT_EQ(GpuMemoryClaim::total(), before + 40'000);
        EXPECT_NE(texture.alpha_alias(), texture.name());
        EXPECT_EQ(live_objects(), objects + 2);
    }
    EXPECT_EQ(live_objects(), objects);
    EXPECT_EQ(GpuMemoryClaim::total(), before);
}

TEST(Texture, RefusesWhatTheDriverCannotHold) {
    const auto context = hold_context(Device::cpu());
    EXPECT_THROW(Texture({1 << 20, 1}, Format::rgba8), OutOfMemory);
}

}  // namespace
}  // namespace midview::gl
