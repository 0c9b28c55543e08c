#include "core/gl/context.hpp"

#include <glad/gl.h>
#include <gmock/gmock.h>

#include <utility>

#include "core/error.hpp"

namespace midview::gl {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Context, IsSharedOnAThreadAndListedAmongTheAdapters) {
    std::string name;
    {
        const auto context = hold_context(Device::cpu());
        EXPECT_EQ(hold_context(Device::cpu()), context);
        EXPECT_NE(context, nullptr) << "a surfaceless context was taken for a window's";
        name = renderer_name();
    }
    EXPECT_THAT(list_adapters(), testing::Contains(testing::Field(&Adapter::renderer, name)));
    EXPECT_NE(hold_context(Device::cpu()), nullptr) << "a context was left current";
}

TEST(Context, ReportsAFailedCallOnce) {
    const auto context = hold_context(Device::cpu());
    glEnable(GL_NONE);
    EXPECT_THAT([] { check("testing"); }, ThrowsMessage<Error>(HasSubstr("0x0500 while testing")));
    EXPECT_NO_THROW(check("testing"));
}

TEST(Context, AsksToHearOfResetsAndNamesTheirCause) {
    const auto context = hold_context(Device::cpu());
    GLint on_reset = 0;
    glGetIntegerv(GL_RESET_NOTIFICATION_STRATEGY, &on_reset);
    EXPECT_EQ(on_reset, GL_LOSE_CONTEXT_ON_RESET);

    // A test must not hang the GPU, so the driver's answer is stood in for.
    const auto real = std::exchange(glGetGraphicsResetStatus, []() -> GLenum { return GL_INNOCENT_CONTEXT_RESET; });
    EXPECT_THAT([] { check("testing"); }, ThrowsMessage<DeviceLost>(HasSubstr("another program")));
    glGetGraphicsResetStatus = real;
}

}  // namespace
}  // namespace midview::gl
