// Moving the viewpoint in the window, by hand and by head.
#include <gmock/gmock.h>

#include <atomic>
#include <csignal>
#include <thread>

#include "core/trace/trace_file.hpp"
#include "tests/app/head/stand_ins.hpp"
#include "tests/app/window/desktop.hpp"
#include "tests/support/images.hpp"
#include "tests/support/traces.hpp"

namespace midview {
namespace {

using testing::ContainsRegex, testing::Not;

class LookAround : public DesktopTest {
protected:
    /// Waits until the window shows what `render` draws from that viewpoint.
    void wait_for_view(const std::string& viewpoint, const Words& options = {}) {
        const std::string path = folder / "export.png";
        const Words call{"render", "--frames",   "0:1", "--preset",
                         "fast",   "--renderer", "gl",  "--viewpoint=" + viewpoint,
                         "-o",     path};
        ASSERT_EQ(run_midview(call + kDemo + options).exit_code, 0);
        const Image<Rgb> expected = read_still(path);
        wait_until([&] { return psnr(saved_picture(), expected) > 45; }, "the view from " + viewpoint);
    }
};

TEST_F(LookAround, ByDraggingInTwoDirectionsAndWithTheWheel) {
    start(kPausedDemo);
    drag({200, 150}, {260, 230});
    EXPECT_THAT(command_line(), ContainsRegex("--viewpoint 0\\.[6-9][0-9]*,0\\.[2-5][0-9]*,0( |$)"));
    press("v");
    // While the program is stopped, Ctrl is pressed and released before it sees the first turn of the wheel.
    kill(process(), SIGSTOP);
    xdotool({"keydown", "ctrl", "click", "--repeat", "4", "4", "keyup", "ctrl"});
    kill(process(), SIGCONT);
    wait_for_view("0.5,0,1");
}

TEST_F(LookAround, ByDraggingInASphere) {
    start(kPausedDemo + Words{"--input-projection", "vr180"});
    drag({260, 150}, {200, 200});
    const std::string line = command_line();
    EXPECT_THAT(line, ContainsRegex("--look [1-9][0-9.]*,[1-9][0-9.]*,110"));
    EXPECT_THAT(line, Not(ContainsRegex("--viewpoint|--position")));
}

TEST_F(LookAround, WithOpentrackOnEachAxis) {
    PoseSender sender;
    const Words pair{"--display", "sbs"};
    start(kPausedDemo + pair +
          Words{"--head", fmt::format("opentrack:{}", sender.port()), "--head-gain", "1", "--trace",
                folder / "trace.json"});
    std::array<std::atomic<double>, 3> pose{};
    const std::jthread tracker([&](const std::stop_token& stop) {
        for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(10))) {
            sender.send(opentrack_packet(pose[0], pose[1], pose[2]));
            sender.send(opentrack_packet(NAN, 0, 0));
            sender.send("no pose");
        }
    });
    constexpr double kBaseline = 6.3;
    pose[0] = -kBaseline / 2;  // opentrack counts to the left, upwards and backwards.
    wait_for_view("1,0,0", pair);
    pose[1] = kBaseline / 2;
    wait_for_view("1,-0.5,0", pair);
    pose[2] = -2 * kBaseline;
    wait_for_view("1,-0.5,2", pair);
    press("h");
    wait_for_view("0.5,0,0", pair);

    EXPECT_EQ(stop(SIGINT), 0);
    const TraceSummary trace = read_trace(folder / "trace.json");
    EXPECT_GT(count_of(trace, "pose to picture ms"), 3u);
    EXPECT_EQ(count_of(trace, "CPU/match ms"), 1u) << "a new pose only redraws";
}

TEST_F(LookAround, WithTheMouseAsAHead) {
    start(kPausedDemo + Words{"--head", "mouse", "--no-controls"});
    move_mouse({480, 90});
    wait_for_view("1,-0.5,0");
}

TEST_F(LookAround, WithAFilmOfAFace) {
    SKIP_WITHOUT_FACE();
    FaceFilm film;
    for (int frame = 0; frame < 30; ++frame) {
        write_still(folder / fmt::format("face{}.jpg", frame),
                    ImageView<const Rgb>(film.frame({-4.0f * float(std::clamp(frame - 5, 0, 15)), 0}, 1)));
    }
    start(kPausedDemo + Words{"--head", folder / "face%d.jpg", "--trace", folder / "trace.json"});
    wait_for_message("the head is lost");
    wait_for_view("0.5,0,0");
    EXPECT_EQ(stop(SIGINT), 0);
    const TraceSummary trace = read_trace(folder / "trace.json");
    // 60 pixels are about 9 cm, which at the usual gain are 0.7 baselines.
    EXPECT_NEAR(std::ranges::max(trace.find("head right")->samples), 0.7, 0.15);
    EXPECT_LT(std::ranges::max(trace.find("head down")->samples), 0.02);
}

}  // namespace
}  // namespace midview
