#include <gmock/gmock.h>

#include <csignal>

#include "core/text.hpp"
#include "core/trace/trace_file.hpp"
#include "media/formats/still.hpp"
#include "pipeline/settings.hpp"
#include "tests/app/window/desktop.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/images.hpp"
#include "tests/support/traces.hpp"

namespace midview {
namespace {

using testing::HasSubstr;
using testing::Not;

// These are places in the window that DesktopTest::start() opens.
constexpr int kSliderLeft = 60;
constexpr int kSliderRight = 339;
constexpr int kSliderMiddle = (kSliderLeft + kSliderRight) / 2;
constexpr int kTimeRow = 335;
constexpr int kPositionRow = 350;
constexpr int kPictureRow = 230;

bool has(const std::string& text, const std::string& part) {
    return text.find(part) != std::string::npos;
}

class Window : public DesktopTest {
protected:
    Image<Rgb> exported(const Words& options, const std::string& frames = "0:1") {
        const std::string path = folder / "export.png";
        const Outcome outcome = run_midview(Words{"render", "--frames", frames, "-o", path} + options);
        if (outcome.exit_code != 0) throw std::runtime_error(outcome.err);
        return read_still(path);
    }

    /// Writes a sequence of side-by-side stills, and returns its pattern.
    std::string make_clip(int frames) {
        const std::string pattern = folder / "clip%02d-sbs.png";
        run_midview(Words{"render", "--frames", "0:" + std::to_string(frames), "--preset", "fast", "--display", "sbs",
                          "-o", pattern} +
                    kDemo);
        return pattern;
    }
};

TEST_F(Window, DraggingThePositionSliderChangesThePicture) {
    start(kPausedDemo);
    const Image<Rgb> before = saved_picture();
    // Ctrl must wait until the slider is held: in the same frame as the button, it would open the slider for typing.
    drag(
        {kSliderMiddle - 40, kPositionRow}, {kSliderRight + 30, kPositionRow},
        [&] { return !same_pixels(saved_picture(), before); }, [&] { return has(command_line(), "--position 2"); });
    const Image<Rgb> after = saved_picture();
    EXPECT_LT(psnr(before, after), 25);
    EXPECT_GT(psnr(after, exported(kDemo + Words{"--preset", "fast", "--position", "2"})), 40);
}

TEST_F(Window, DraggingThePictureMovesTheViewpointAndAClickConverges) {
    start(kPausedDemo);
    drag({100, kPictureRow}, {300, kPictureRow});
    EXPECT_THAT(command_line(), HasSubstr("--position 1."));
    EXPECT_THAT(command_line(), Not(HasSubstr("--convergence")));

    xdotool({"click", "1"});
    wait_for_message("converged on");
    EXPECT_THAT(command_line(), HasSubstr("--convergence"));
    press("c");
    EXPECT_THAT(command_line(), Not(HasSubstr("--convergence")));
}

TEST_F(Window, ZoomsAboutThePointerAndPans) {
    start(kPausedDemo + Words{"--no-controls"});
    const Image<Rgb> picture = saved_picture();
    // At a high zoom no filter mixes the pixels, so the window's colours are the picture's own.
    const auto shown_at = [&](Pixel place) {
        press("Escape");
        return saved_picture("shift+s")(place.x, place.y);
    };
    constexpr Pixel kPointer{5 * 40 + 2, 5 * 50 + 2};
    move_mouse(kPointer);
    xdotool({"click", "--repeat", "3", "4"});
    EXPECT_EQ(shown_at(kPointer), picture(40, 50));
    EXPECT_EQ(shown_at({kPointer.x + 98, kPointer.y}), picture(50, 50)) << "5 times 1.25 cubed is 9.8";
    drag(kPointer, {300, 300}, kRightButton);
    EXPECT_EQ(shown_at({300, 300}), picture(40, 50));
    press("f");
    EXPECT_EQ(shown_at({302, 302}), picture(60, 60));
}

TEST_F(Window, SeeksAndSteps) {
    const std::string clip = make_clip(6);
    start({clip, "--preset", "fast", "--renderer", "gl", "--paused", "--no-loop"});
    wait_for_title("frame 0");
    drag(
        {kSliderMiddle + 15, kTimeRow}, {kSliderRight + 30, kTimeRow}, [&] { return has(title(), "frame 3"); },
        [&] { return has(title(), "frame 5"); });
    press("Left");
    wait_for_title("frame 4");
    EXPECT_TRUE(same_pixels(saved_picture(), exported({clip, "--preset", "fast", "--renderer", "gl"}, "4:5")));
    press("Home");
    wait_for_title("frame 0");
    press("Right");
    wait_for_title("frame 1");
    press("space");
    wait_for_title("frame 5");
}

TEST_F(Window, TheCpuPaintsItsOwnPlansOnSoftwareOpenGl) {
    if (std::getenv("MIDVIEW_TEST_DISPLAY")) GTEST_SKIP() << "the display may have a GPU";
    start(kPausedDemo + Words{"--backend", "cpu"});
    EXPECT_TRUE(same_pixels(saved_picture(), exported(kDemo + Words{"--preset", "fast", "--backend", "cpu"})));
}

TEST_F(Window, SwitchesPresetAndDisplay) {
    start(kPausedDemo + Words{"--renderer", "gl"});
    press("shift+p");
    wait_for_title("(paper, view)");
    EXPECT_TRUE(same_pixels(saved_picture(), exported(kDemo + Words{"--preset", "paper", "--renderer", "gl"})));
    press("p");
    press("d");
    wait_for_title("(fast, anaglyph)");
    press("d");
    EXPECT_EQ(saved_picture().size(), (Size{256, 72}));
}

TEST_F(Window, LeavesTheCardWhilePlayingAVideoThatItDecodes) {
    SKIP_WITHOUT_CUDA();
    const std::string film = folder / "film-fsbs.mp4";
    ASSERT_EQ(run_midview(Words{"render", "--frames", "0:9", "--display", "sbs", "-o", film} + kDemo).exit_code, 0);
    start({film, "--preset", "fast", "--backend", "cuda"});
    write_file(folder / "cpu.toml", "backend = 'cpu'");
    choose_file("ctrl+l", folder / "cpu.toml");
    wait_for_message("loaded ");
    press("Home");
    press("Left");
    wait_for_title(", frame ");
    EXPECT_EQ(saved_picture().size(), (Size{128, 72}));
    EXPECT_EQ(stop(SIGTERM), 0);
}

TEST_F(Window, ShowsEveryLayerAndWipesBetweenSettings) {
    start(kPausedDemo);
    std::vector<Image<Rgb>> layers;
    for (char key = '1'; key <= '8'; ++key) {
        press({key});
        Image<Rgb> layer = saved_picture();
        for (const Image<Rgb>& earlier : layers) EXPECT_FALSE(same_pixels(layer, earlier)) << "layer " << key;
        layers.push_back(std::move(layer));
    }
    for (const char* key : {"1", "b", "shift+p"}) press(key);
    const Image<Rgb> wiped = saved_picture();
    press("b");
    const Image<Rgb> paper = saved_picture();
    const auto side = [&](int x, int y) { return x < 64 ? layers[0](x, y) : paper(x, y); };
    EXPECT_FALSE(same_pixels(paper, layers[0]));
    EXPECT_TRUE(same_pixels(wiped, make_image(paper.size(), side)));
}

TEST_F(Window, SavesAndReloadsSettings) {
    start(kPausedDemo + Words{"--position", "0.25", "--display", "anaglyph", "--renderer", "gl"});
    const std::string saved = command_line();
    choose_file("ctrl+s", folder / "mine");
    const std::string file = wait_for_message("saved ");
    EXPECT_EQ(file, folder / "mine.toml");

    for (const char* key : {"shift+p", "d", "period"}) press(key);
    wait_for_title("(paper, sbs)");
    choose_file("ctrl+l", file);
    wait_for_title("(fast, anaglyph)");
    EXPECT_EQ(command_line(), saved);
    EXPECT_TRUE(same_pixels(saved_picture(), exported({"demo", "--config", file, "--renderer", "gl"})));
}

TEST_F(Window, QueuedKeysKeepTheModifiersOfTheirTime) {
    start(kPausedDemo);
    // While the program is stopped, all keys are pressed and released before it sees the first.
    kill(process(), SIGSTOP);
    press("ctrl+s");
    xdotool({"type", "Wrong"});
    press("ctrl+a");
    xdotool({"type", "--delay", "2", folder / "Right"});
    press("Return");
    kill(process(), SIGCONT);
    EXPECT_EQ(wait_for_message("saved "), folder / "Right.toml");
}

TEST_F(Window, TracesAPauseWithoutMatchingAndMarksChanges) {
    start(kPausedDemo);
    press("t");
    for (const char* key : {"period", "period", "Right"}) press(key);
    wait_for_title("frame 1");
    press("t");
    const std::string file = wait_for_message("saved ");
    const TraceSummary trace = read_trace(file);
    EXPECT_GE(count_of(trace, kFrameTimeLabel), 2);
    EXPECT_EQ(count_of(trace, "CPU/match ms"), 1) << "only the step needs a match";
    EXPECT_THAT(read_file(file), HasSubstr("position = 0.6"));
}

TEST_F(Window, ATraceIsValidAfterASignal) {
    for (const auto& [signal, name] : {std::pair(SIGINT, "run.json"), {SIGTERM, "run.csv"}}) {
        start(kDemo + Words{"--preset", "fast", "--trace", folder / name});
        EXPECT_EQ(stop(signal), 0);
        EXPECT_GT(count_of(read_trace(folder / name), "GL/window ms"), 0);
    }
}

TEST_F(Window, RecordsThePictureAndTheSource) {
    start(kPausedDemo);
    int frame = 0;
    for (const auto& [keys, layout] : {std::pair("r", "flat"), {"shift+r", "sbs"}}) {
        press(keys);
        for (int step = 0; step < 2; ++step) {
            press("Right");
            wait_for_title("frame " + std::to_string(++frame));
        }
        press(keys);
        const SourceInfo video = describe_video(wait_for_message("saved "));
        EXPECT_EQ(video.layout, layout);
        EXPECT_EQ(video.eye, (Size{128, 72}));
        EXPECT_EQ(video.frame_count, 3);
    }
}

TEST_F(Window, SurvivesBadFilesAndSettings) {
    start(kPausedDemo);
    write_file(folder / "junk.png", "not a picture");
    choose_file("ctrl+o", folder / "junk.png");
    EXPECT_THAT(wait_for_message("error: "), HasSubstr("junk.png"));

    const std::string before = command_line();
    write_file(folder / "typo.toml", "position = 0\nsweep = 7\n");
    choose_file("ctrl+l", folder / "typo.toml");
    EXPECT_THAT(wait_for_message("error: "), HasSubstr("typo.toml:2"));
    EXPECT_EQ(command_line(), before);

    write_file(folder / "no-panel.toml", "display = 'lenticular'\npanel = 'missing.json'\n");
    choose_file("ctrl+l", folder / "no-panel.toml");
    EXPECT_THAT(wait_for_message("error: "), HasSubstr("missing.json"));
    press("d");
    EXPECT_EQ(saved_picture().size(), (Size{128, 72}));

    choose_file("ctrl+o", make_clip(2));
    wait_for_title("clip");
    EXPECT_EQ(stop(SIGTERM), 0);
}

TEST_F(Window, KeepsItsInputsSettingsWhenAnotherFailsToOpen) {
    start(kPausedDemo + Words{"--frames", "2:9"});
    const std::string before = command_line();
    choose_file("ctrl+o", folder / "missing.png");
    wait_for_message("error: ");
    write_file(folder / "card.toml", "backend = 'cuda'\ndevice = 63\n");
    choose_file("ctrl+l", folder / "card.toml");
    wait_for_message("error: ");
    EXPECT_EQ(command_line(), before);
    EXPECT_THAT(title(), HasSubstr("frame 2"));
}

TEST_F(Window, AnyFileNameStaysText) {
    const std::string name = "=a, \"b\" 'c' %s%n ## $HOME `d` \\ \n\xC3\xA9\xE9-sbs.png";
    const std::string shown = "=a, \"b\" 'c' %s%n ## $HOME `d` \\  \u00E9\uFFFD-sbs.png";
    exported(kDemo + Words{"--preset", "fast", "--display", "sbs"});
    std::filesystem::rename(folder / "export.png", folder / name);
    start({folder / name, "--preset", "fast", "--tab", "input", "--trace", folder / "run.csv"});
    EXPECT_THAT(title(), testing::StartsWith(shown.substr(0, shown.find("  "))));
    const std::string line = command_line();
    EXPECT_EQ(printable(line), line) << "the clipboard takes only text";
    EXPECT_EQ(run_program({"bash", "-c", "midview() { printf %s \"$2\"; }; " + line}).out, folder / name);
    EXPECT_EQ(stop(SIGTERM), 0);
    EXPECT_THAT(read_file(folder / "run.csv"), HasSubstr("=a, \"\"b\"\" " + shown.substr(shown.find('\'')) + "\","));
    EXPECT_GT(count_of(read_trace(folder / "run.csv"), kFrameTimeLabel), 0);
}

TEST_F(Window, SurvivesACaptureFolderThatIsGone) {
    start(kPausedDemo);
    std::filesystem::remove_all(folder / "");
    for (const char* key : {"s", "r", "t"}) {
        press(key);
        EXPECT_THAT(wait_for_message("error: "), HasSubstr("midview-"));
    }
    press("Right");
    wait_for_title("frame 1");
}

TEST_F(Window, RowsKeepTheirEyesWhenItMoves) {
    start(kPausedDemo + Words{"--display", "rows", "--display-size", "128x72", "--no-controls"});
    const Words options = kDemo + Words{"--preset", "fast", "--renderer", "gl", "--display", "rows"};
    const std::array pictures = {exported(options), exported(options + Words{"--reverse-views"})};
    ASSERT_FALSE(same_pixels(pictures[0], pictures[1]));
    for (const int y : {11, 20}) {
        xdotool({"windowmove", "WINDOW", "0", std::to_string(y)});
        move_mouse({300, 2});
        wait_until([&] { return psnr(saved_picture(), pictures[y % 2]) > 50; }, "the rows to follow");
    }
}

TEST_F(Window, WarnsOfAMonitorThatIsNotThePanelsSize) {
    const Words lenticular =
        kPausedDemo + Words{"--display",     "lenticular", "--display-size", "96x64", "--views",      "4",
                            "--quilt-size",  "256",        "--lens-pitch",   "4",     "--quit-after", "2",
                            "--window-size", "200"};
    const Outcome outcome = play(lenticular + Words{"--monitor", "0"});
    EXPECT_EQ(outcome.exit_code, 0);
    EXPECT_THAT(outcome.err, HasSubstr("warning: the picture is made for 96x64"));
    EXPECT_EQ(play(lenticular + Words{"--monitor", "9"}).exit_code, 2);
}

TEST_F(Window, MeasuresAgainstAGivenTruth) {
    const Words options = kDemo + Words{"--preset", "fast", "--renderer", "gl"};
    exported(options);
    const Outcome outcome = play(options + Words{"--paused", "--truth", folder / "export.png", "--quit-after", "1",
                                                 "--trace", folder / "run.csv", "--window-size", "200"});
    ASSERT_EQ(outcome.exit_code, 0) << outcome.err;
    EXPECT_THAT(read_trace(folder / "run.csv").find("PSNR dB")->samples, testing::Each(100));
}

TEST(Play, FailsWithOneMessageAndNoOutput) {
    const ScratchFolder folder;
    const auto without_display = [&](const Words& words) {
        return run_program(
            Words{"env", "-u", "DISPLAY", "-u", "WAYLAND_DISPLAY", midview_program(), "--trace", folder / "run.json"} +
            words);
    };
    const Outcome no_input = without_display({"missing.png"});
    EXPECT_EQ(no_input.exit_code, 1);
    EXPECT_THAT(no_input.err, HasSubstr("missing.png"));
    EXPECT_THAT(without_display(kDemo).err, HasSubstr("`midview render`"));
    EXPECT_EQ(without_display(kDemo + Words{"--screenshot", "shot.txt"}).exit_code, 2);
    EXPECT_THAT(folder.names(), testing::IsEmpty());
}

std::vector<std::string> all_displays() {
    Settings settings;
    Parameters parameters;
    settings.declare(parameters);
    return parameters.find("display")->choices;
}

class WindowAndExport : public Window, public testing::WithParamInterface<std::string> {};
INSTANTIATE_TEST_SUITE_P(, WindowAndExport, testing::ValuesIn(all_displays()), [](const auto& display) {
    std::string name = display.param;
    std::erase(name, '-');
    return name;
});

TEST_P(WindowAndExport, GiveIdenticalPixels) {
    const Words options =
        kDemo + Words{"--preset",     "balanced", "--display",    GetParam(), "--display-size", "128x72",
                      "--quilt-grid", "3x2",      "--quilt-size", "192x96",   "--lens-pitch",   "4.5",
                      "--renderer",   "gl"};
    // The test compares the third frame, so that the history of the shot counts too.
    const Outcome outcome = run_midview(Words{"render", "--frames", "0:3", "-o", folder / "export%d.png"} + options);
    ASSERT_EQ(outcome.exit_code, 0) << outcome.err;
    const Image<Rgb> expected = read_still(folder / "export2.png");

    const std::string size = fmt::format("{}x{}", expected.width(), expected.height());
    const Outcome shown = play(options + Words{"--no-controls", "--no-pace", "--window-size", size, "--quit-after", "3",
                                               "--screenshot", folder / "window.png"});
    ASSERT_EQ(shown.exit_code, 0) << shown.err;
    EXPECT_TRUE(same_pixels(read_still(folder / "window.png"), expected));
}

}  // namespace
}  // namespace midview
