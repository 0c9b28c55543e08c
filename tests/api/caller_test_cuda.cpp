#include <cuda_runtime_api.h>

#include "tests/api/footage.hpp"

namespace midview {
namespace {

TEST(LibraryStreams, MayBeEitherDefaultStream) {
    SKIP_WITHOUT_CUDA();
    const Device device = Device::cuda();
    Engine engine = quiet_engine(device);
    Image<Rgb> on_card(device, kFootage), fetched(kFootage, Memory::pinned);
    for (cudaStream_t stream : {cudaStream_t{}, cudaStreamPerThread}) {
        submit_footage(engine, stream ? 1 : 0);
        engine.read_view(
            {on_card.data(), kFootage.width, kFootage.height, PixelFormat::rgb8, 0, Location::cuda, stream});
        ASSERT_EQ(
            cudaMemcpyAsync(fetched.data(), on_card.data(), kFootage.area() * sizeof(Rgb), cudaMemcpyDefault, stream),
            cudaSuccess);
        ASSERT_EQ(cudaStreamSynchronize(stream), cudaSuccess);
        EXPECT_TRUE(same_pixels(fetched, view_of(engine)));
    }
}

}  // namespace
}  // namespace midview
