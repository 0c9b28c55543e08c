// The program's default preset, in exports and in the window, on the CPU.
#include <gmock/gmock.h>

#include <csignal>

#include "app/window/slow_device.hpp"
#include "media/formats/still.hpp"
#include "tests/app/window/desktop.hpp"
#include "tests/support/images.hpp"

namespace midview {
namespace {

using testing::HasSubstr;

class AutoPreset : public DesktopTest {
protected:
    AutoPreset() { run_midview(Words{"render", "--preset", "fast", "--display", "sbs", "-o", photograph[0]} + kDemo); }

    Image<Rgb> exported(const Words& options) const {
        const Outcome outcome = run_midview(Words{"render", "-o", folder / "export.png"} + options);
        if (outcome.exit_code != 0) throw std::runtime_error(outcome.err);
        return read_still(folder / "export.png");
    }

    const Words photograph = {folder / "photograph-fsbs.png", "--backend", "cpu"};
    const Words best = {"--preset", "best"};
};

TEST_F(AutoPreset, IsTheDefaultAndSaysWhatItChose) {
    EXPECT_TRUE(same_pixels(exported(photograph), exported(photograph + best)));
    const Outcome still =
        run_midview(Words{"render", "-o", folder / "a.png", "--trace", folder / "a.csv"} + photograph);
    EXPECT_THAT(still.err, HasSubstr("preset auto chose best"));
    EXPECT_THAT(read_file(folder / "a.csv"), HasSubstr("preset auto chose best"));

    const Words film = {"render", "--frames", "0:2", "-o", folder / "%d.png"};
    EXPECT_THAT(run_midview(film + kDemo + Words{"--backend", "cpu"}).err, HasSubstr("chose balanced"));
    EXPECT_THAT(run_midview(film + photograph + Words{"--sweep"}).err, HasSubstr("chose balanced"));
}

TEST_F(AutoPreset, TheWindowSweepsWithTheRulesButCapturesAndRestsWithTheNetworks) {
    start(photograph + Words{"--sweep", "--sweep-period", "0.5", "--depth-strength", "0.0001", "--position", "0.25"});
    wait_for_title("(auto: balanced, best at rest,");
    const Words there = photograph + Words{"--position", "0.25"};
    const Image<Rgb> networks = exported(there + best);
    ASSERT_LT(psnr(exported(there + Words{"--preset", "balanced"}), networks), 50);
    EXPECT_GT(psnr(saved_picture(), networks), 60);

    wait_for_title("(auto: balanced, best at rest,");
    press("w");
    wait_for_title("(auto: best,");
    EXPECT_TRUE(same_pixels(saved_picture(), networks));
    EXPECT_THAT(command_line(), testing::Not(HasSubstr("--preset")));
}

TEST_F(AutoPreset, APausedVideoGetsTheNetworks) {
    start(kDemo + Words{"--backend", "cpu", "--paused"});
    wait_for_title("frame 0 (auto: best,");
    EXPECT_TRUE(same_pixels(saved_picture(), exported(kDemo + best + Words{"--backend", "cpu"})));
    press("space");
    wait_for_title("(auto: balanced, best at rest,");
    EXPECT_EQ(stop(SIGTERM), 0);
}

TEST_F(AutoPreset, TheWipeComparesTheNetworksWithTheRules) {
    start(photograph);
    for (const char* key : {"b", "shift+p", "shift+p"}) press(key);
    wait_for_title("(balanced,");
    const Image<Rgb> sides[] = {exported(photograph + best), exported(photograph + Words{"--preset", "balanced"})};
    const auto wiped = make_image(sides[0].size(), [&](int x, int y) { return sides[x >= 64](x, y); });
    EXPECT_TRUE(same_pixels(saved_picture(), wiped));
}

TEST_F(AutoPreset, AFailureInTheBackgroundIsShownAndCanBeMended) {
    start(photograph + Words{"--weights", folder / "missing.safetensors"});
    EXPECT_THAT(wait_for_message("error: "), HasSubstr("missing.safetensors"));
    press("shift+p");
    EXPECT_TRUE(same_pixels(saved_picture(), exported(photograph + best)));
}

TEST(SlowDeviceDetector, TakesARunOfSlowPicturesAndThenStaysDecided) {
    SlowDeviceDetector card;
    for (int picture = 0; picture < 100; ++picture) card.add_picture(picture % 9 == 8 ? 1 / 30.0 : 1);
    EXPECT_FALSE(card.slow());
    for (int picture = 0; picture < 10; ++picture) card.add_picture(0.05);
    card.add_picture(0.001);
    EXPECT_TRUE(card.slow());
}

}  // namespace
}  // namespace midview
