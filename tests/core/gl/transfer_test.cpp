#include "core/gl/transfer.hpp"

#include <gmock/gmock.h>

#include "core/error.hpp"
#include "core/gl/context.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/images.hpp"

namespace midview::gl {
namespace {

class HandingOver : public OnEachDevice {
protected:
    /// Sends part of an image, so that its rows do not lie end to end.
    void expect_to_arrive(GlTransfer& transfer, SharedTexture& shared, Size size) {
        const Image<Rgba> whole =
            make_image({size.width + 5, size.height}, [](int x, int y) { return colour_texture(x, y); });
        const Image<Rgba> on_device = to_device(device, whole.view());
        transfer.add(shared, on_device.view().crop({3, 0, size.width, size.height}), Format::rgba8);
        transfer.send();
        Image<Rgba> arrived(size);
        shared.texture().download(arrived.data(), size.width, 4);
        EXPECT_TRUE(same_pixels(arrived, make_image(size, [&](int x, int y) { return whole(x + 3, y); })));
    }
};
ON_EACH_DEVICE(HandingOver);

TEST_P(HandingOver, TakesTheDirectRouteAndFollowsChangesOfSize) {
    const auto context = hold_context(device);
    GlTransfer transfer(device);
    SharedTexture shared;
    for (Size size : {Size{97, 61}, Size{1, 1}, Size{333, 187}}) expect_to_arrive(transfer, shared, size);
    if (device.is_cuda() && renderer_name().find("NVIDIA") == std::string::npos)
        GTEST_SKIP() << "no OpenGL on the card";
    EXPECT_EQ(transfer.route(), device.is_cuda() ? GlTransfer::Route::interop : GlTransfer::Route::host);
}

TEST_P(HandingOver, FallsBackToPinnedCopiesAndSaysSoOnce) {
    const auto context = hold_context(device);
    int attempts = 0;
    GlTransfer transfer(device, [&](unsigned) -> Registration { throw Error("refusal {}", ++attempts); });
    SharedTexture shared;
    testing::internal::CaptureStderr();
    for (Size size : {Size{97, 61}, Size{33, 18}}) expect_to_arrive(transfer, shared, size);
    EXPECT_THAT(testing::internal::GetCapturedStderr(),
                testing::ContainsRegex("^[^\n]*refusal 1.*pinned memory[^\n]*\n$"));
    EXPECT_EQ(transfer.route(), GlTransfer::Route::pinned);
    EXPECT_EQ(attempts, 1);
}

TEST_P(HandingOver, DoesNotTakeALackOfMemoryForALackOfInterop) {
    const auto context = hold_context(device);
    GlTransfer transfer(device, [](unsigned) -> Registration { throw OutOfMemory("full"); });
    SharedTexture shared;
    EXPECT_THROW(expect_to_arrive(transfer, shared, {8, 8}), OutOfMemory);
    EXPECT_EQ(transfer.route(), GlTransfer::Route::interop);
}

}  // namespace
}  // namespace midview::gl
