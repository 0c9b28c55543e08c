// Depth that leaves the searched range in the middle of a shot.
#include "tests/pipeline/runs.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/eyes.hpp"

namespace midview {
namespace {

constexpr Size kSize{256, 96};
constexpr int kBefore = 4, kAfter = 60;

/// Returns a frame in which the rows from `first_near_row` on lie at kAfter, and the others at kBefore.
Pipeline::Input frame_of(int index, int first_near_row) {
    const auto eye = [&](int side) {
        return make_image(kSize, [&](int x, int y) {
            return without_alpha(colour_texture(x + index + side * (y < first_near_row ? kBefore : kAfter), y));
        });
    };
    auto frame = std::make_shared<DecodedFrame>(eye(0), eye(1));
    frame->index = index;
    frame->time = index / 30.0;
    frame->starts_shot = index == 0;
    return frame;
}

using DepthJump = OnEachDevice;
ON_EACH_DEVICE(DepthJump);

TEST_P(DepthJump, SpoilsAtMostThreeFrames) {
    for (const auto& [jump, first_near_row] : {std::pair{8, 0}, std::pair{9, 60}}) {
        Settings settings;
        settings.apply(Preset::balanced);
        PipelineRun run(device, settings);
        int restarts = 0;
        for (int index = 0; index < jump + 6; ++index) {
            const Frame frame = run.analyse(frame_of(index, index < jump ? kSize.height : first_near_row));
            restarts += index > 0 && frame.starts_shot;
            ASSERT_TRUE(index >= jump || restarts == 0) << index;
            if (index < jump + 3) continue;
            const Image<Disparity> map = to_host(device, frame.maps().left.crop({80, 70, 160, 20}));
            const auto is_right = [](Disparity disparity) { return whole_pixels(disparity) == kAfter; };
            EXPECT_GT(std::count_if(map.data(), map.data() + map.size().area(), is_right), 3100) << index;
        }
        EXPECT_EQ(restarts, 1);
    }
}

}  // namespace
}  // namespace midview
