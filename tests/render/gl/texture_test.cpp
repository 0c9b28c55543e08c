#include "render/gl/texture.hpp"

#include <gtest/gtest.h>

#include "core/error.hpp"
#include "render/gl/context.hpp"

namespace midview::gl {
namespace {

TEST(Texture, CountsAsGpuMemoryWhileItLives) {
    const auto context = hold_context(Device::cpu());
    const std::size_t before = GpuMemoryClaim::total();
    {
        const Texture texture({100, 50}, Format::rgba16i);
        EXPECT_EQ(GpuMemoryClaim::total(), before + 40'000);
    }
    EXPECT_EQ(GpuMemoryClaim::total(), before);
}

TEST(Texture, RefusesWhatTheDriverCannotHold) {
    const auto context = hold_context(Device::cpu());
    EXPECT_THROW(Texture({1 << 20, 1}, Format::rgba8), Error);
}

TEST(Context, IsSharedOnAThreadAndListedAmongTheAdapters) {
    std::string name;
    {
        const auto context = hold_context(Device::cpu());
        EXPECT_EQ(hold_context(Device::cpu()), context);
        EXPECT_FALSE(window_is_current());
        name = renderer_name();
    }
    const std::vector<Adapter> adapters = list_adapters();
    EXPECT_TRUE(std::any_of(adapters.begin(), adapters.end(), [&](const Adapter& a) { return a.renderer == name; }));
    EXPECT_FALSE(window_is_current());
}

}  // namespace
}  // namespace midview::gl
