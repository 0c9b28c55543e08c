#include "media/sound_cursor.hpp"

#include "tests/support/clips.hpp"

namespace midview {
namespace {

TEST(SoundCursor, FollowsTheClockThroughJitterAndJumps) {
    SKIP_WITHOUT_FFMPEG();
    const ScratchFolder folder;
    // Each sample is a tenth of its time.
    shell(folder,
          "ffmpeg -f lavfi -i color=s=48x16:d=8:r=5 -f lavfi -i 'aevalsrc=t/10|t/10:d=8:s=44100' -g 5 "
          "-c:a pcm_f32le sbs.mkv");
    constexpr int kRate = 48000;
    SoundCursor cursor(open_source({folder / "sbs.mkv"}, {}, Device::cpu())->info().open_sound({}), kRate);
    const auto heard_at = [&](double time) {
        std::vector<float> block(std::size_t(kRate) / 100 * SoundCursor::kChannels);
        cursor.read(time, block);
        return 10.0 * block.front();
    };
    for (const double time : {0.5, 1.5, 7.0, 2.25}) EXPECT_NEAR(heard_at(time), time, 0.002);
    for (int step = 1; step < 50; ++step) {
        const double time = 2.25 + step * 0.01;
        EXPECT_NEAR(heard_at(time + (step % 2 ? 0.02 : -0.02)), time, 0.002);
    }
    EXPECT_EQ(heard_at(9), 0);
    EXPECT_NEAR(heard_at(1), 1, 0.002);
}

}  // namespace
}  // namespace midview
