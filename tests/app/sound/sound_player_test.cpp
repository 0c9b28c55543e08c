#include "app/sound/sound_player.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <atomic>
#include <cmath>
#include <cstdlib>

#include "tests/support/clips.hpp"

namespace midview {
namespace {

/// The test configures ALSA's only device to write to a pipe, so nothing is audible.
TEST(SoundPlayer, PlaysWhatBelongsToThePictureAndIsSilentInAPause) {
    SKIP_WITHOUT_FFMPEG();
    const ScratchFolder folder;
    shell(folder,
          "mkfifo speaker; ffmpeg -f lavfi -i color=s=48x16:d=200:r=0.1 "
          "-f lavfi -i \"aevalsrc='if(lt(t,100),0.25,0.75)':c=stereo:d=200:s=1000\" -g 1 -c:a pcm_f32le sbs.mkv");
    write_file(folder / "alsa.conf",
               fmt::format("pcm.default {{ type file file \"{}\" slave.pcm {{ type null }} }}", folder / "speaker"));
    setenv("ALSA_CONFIG_PATH", (folder / "alsa.conf").c_str(), 1);
    setenv("JACK_DEFAULT_SERVER", "midview-test-has-none", 1);

    std::atomic<float> heard = -1;
    const std::jthread listener([&](const std::stop_token& stop) {
        pollfd speaker{open((folder / "speaker").c_str(), O_RDWR), POLLIN, 0};
        while (!stop.stop_requested()) {
            float samples[1024];
            if (poll(&speaker, 1, 10) > 0 && read(speaker.fd, samples, sizeof samples) > 0) heard = samples[0];
        }
        close(speaker.fd);
    });
    const auto comes_to = [&](float level) {
        for (int attempt = 0; attempt < 4000; ++attempt) {
            if (std::abs(heard - level) < 0.01f) return true;
            std::this_thread::sleep_for(std::chrono::milliseconds(5));
        }
        return false;
    };

    SoundPlayer player(open_source({folder / "sbs.mkv"}, {}, Device::cpu())->info());
    player.follow(120, true);
    EXPECT_TRUE(comes_to(0.75f));
    player.follow(20, true);
    player.set_volume(0.5f);
    EXPECT_TRUE(comes_to(0.125f));
    player.follow(20, false);
    EXPECT_TRUE(comes_to(0));
}

}  // namespace
}  // namespace midview
