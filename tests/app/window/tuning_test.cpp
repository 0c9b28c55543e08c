// Tuning in the real window: the search, undo, A/B and the scores.
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <csignal>

#include "core/trace/trace_file.hpp"
#include "media/formats/still.hpp"
#include "tests/app/window/desktop.hpp"
#include "tests/support/images.hpp"

namespace midview {
namespace {

using testing::HasSubstr, testing::Not;

// These are places in the window that DesktopTest::start() opens. The row is the first of a search's results.
constexpr int kPanelLeft = 452;
constexpr int kFirstRow = 58;
constexpr int kResetArrow = 541;
constexpr int kSliderRight = 630;

class Tuning : public DesktopTest {
protected:
    Tuning() { run_midview(Words{"render", "--preset", "fast", "--display", "sbs", "-o", photograph} + kDemo); }

    void search(const std::string& text) const {
        press("ctrl+f");
        xdotool({"type", "--delay", "2", "--", text});
    }
    /// Types a value into the first setting that the search finds.
    void type_setting(const std::string& name, const std::string& value) const {
        search(name);
        press("Tab");
        xdotool({"type", "--delay", "2", "--", value});
        press("Return");
    }
    /// Returns the last value of a counter in the trace of a program that has ended.
    double last_traced(const std::string& counter) const {
        const TraceSummary summary = read_trace(trace[1]);
        if (!summary.find(counter)) throw std::runtime_error("the trace has no " + counter);
        return summary.find(counter)->samples.back();
    }
    double evaluated(const Words& options, const char* figure) const {
        const Outcome outcome = run_midview(Words{"evaluate", photograph, "--json", "--renderer", "gl"} + options);
        return nlohmann::json::parse(outcome.out).at(0).at(figure);
    }

    const std::string photograph = folder / "photograph-fsbs.png";
    const Words balanced = {photograph, "--preset", "balanced"};
    const Words trace = {"--trace", folder / "run.json"};
};

TEST_F(Tuning, SearchesForASettingChangesItAndResetsIt) {
    start(balanced);
    const Image<Rgb> before = saved_picture();
    type_setting("penalty jump", "12");
    EXPECT_THAT(command_line(), testing::EndsWith("--preset balanced --p2 12")) << "the typed letters ran no shortcut";
    EXPECT_FALSE(same_pixels(saved_picture(), before));

    drag({kResetArrow, kFirstRow}, {kResetArrow, kFirstRow});
    EXPECT_THAT(command_line(), testing::EndsWith("--preset balanced"));
    EXPECT_TRUE(same_pixels(saved_picture(), before));
}

TEST_F(Tuning, UndoesAndRedoesAWholeDragWithThePartnerThatItMoved) {
    start(balanced);
    const Image<Rgb> before = saved_picture();
    search("p1");
    press("Return");
    drag({kSliderRight - 40, kFirstRow}, {kSliderRight + 8, kFirstRow});
    EXPECT_THAT(command_line(), HasSubstr("--p1 223 --p2 223"));
    const Image<Rgb> after = saved_picture();
    EXPECT_GT(psnr(after, before), 20);
    press("d");
    wait_for_title("anaglyph");

    press("ctrl+z");
    EXPECT_EQ(wait_for_message("back to "), "display = view");
    press("ctrl+z");
    EXPECT_EQ(wait_for_message("back to "), "p1 = 10, p2 = 80");
    EXPECT_TRUE(same_pixels(saved_picture(), before));
    press("ctrl+y");
    EXPECT_TRUE(same_pixels(saved_picture(), after));
    press("ctrl+shift+z");
    wait_for_title("anaglyph");
    EXPECT_THAT(messages(), Not(HasSubstr("error")));
}

TEST_F(Tuning, AChangedSliderStaysListedWhileItPassesThePresetsValue) {
    start({photograph, "--preset", "fast", "--median-radius", "2"});
    search("changed");
    press("Return");
    move_mouse({kSliderRight - 40, kFirstRow});
    settle();
    xdotool({"mousedown", "1"});
    settle();
    move_mouse({kPanelLeft, kFirstRow});
    wait_until([&] { return command_line().ends_with("--preset fast"); }, "the preset's value");
    move_mouse({kSliderRight + 8, kFirstRow});
    settle();
    xdotool({"mouseup", "1"});
    EXPECT_THAT(command_line(), HasSubstr("--median-radius"));
}

TEST_F(Tuning, ATypedValueCountsWhenTheFocusGoesToTheFieldAbove) {
    start(balanced);
    search("degrees eye");  // Finds the fields of --align and --look.
    for (const char* key : {"Tab", "Tab"}) press(key);
    xdotool({"type", "--delay", "2", "10,0,90"});
    for (const char* key : {"shift+Tab", "Return"}) press(key);
    EXPECT_THAT(command_line(), HasSubstr("--look 10,0,90"));
}

TEST_F(Tuning, AClickCountsWhereItWasMadeHoweverLateItIsSeen) {
    start(balanced + Words{"--p2", "12"});
    search("changed");
    press("Return");
    settle();
    kill(process(), SIGSTOP);
    move_mouse({kResetArrow, kFirstRow});
    xdotool({"click", "1"});
    move_mouse({kPanelLeft + 20, 300});
    kill(process(), SIGCONT);
    wait_until([&] { return command_line().ends_with("--preset balanced"); }, "the reset");
}

TEST_F(Tuning, ASliderThatWouldGiveNoPictureKeepsItsValue) {
    start(balanced + Words{"--display", "lenticular", "--panel", "go", "--display-size", "96x64", "--views", "4",
                           "--quilt-size", "256", "--lens-pitch", "4"});
    const Image<Rgb> before = saved_picture();
    type_setting("lens pitch", "0");
    wait_for_message("The slider keeps its last value");
    EXPECT_THAT(command_line(), HasSubstr("--lens-pitch 4"));
    EXPECT_TRUE(same_pixels(saved_picture(), before));
}

TEST_F(Tuning, ATooltipLiesBesideThePanel) {
    start(balanced);
    search("smoothness");
    press("Return");
    const auto window_at = [&](Pixel pointer) {
        move_mouse(pointer);
        return saved_picture("shift+s");
    };
    const Image<Rgb> plain = window_at({kPanelLeft + 20, 300});
    const Image<Rgb> hovered = window_at({kPanelLeft + 20, kFirstRow});
    const auto part = [](const Image<Rgb>& window, int left) {
        return make_image({180, 150}, [&](int x, int y) { return window(left + x, 50 + y); });
    };
    EXPECT_FALSE(same_pixels(part(hovered, kPanelLeft - 180), part(plain, kPanelLeft - 180)));
    EXPECT_TRUE(same_pixels(part(hovered, kPanelLeft), part(plain, kPanelLeft)));
}

TEST_F(Tuning, TheDifferenceOfAAndBIsBlackWhereTheyAgree) {
    start(balanced);
    const Image<Rgb> held = saved_picture();
    press("shift+b");
    EXPECT_TRUE(same_pixels(saved_picture(), make_image(held.size(), [](int, int) { return Rgb{0, 0, 0}; })));
    press("shift+p");
    const Image<Rgb> difference = saved_picture();
    press("b");
    const Image<Rgb> current = saved_picture();
    const auto lit = make_image(held.size(), [&](int x, int y) { return Grey(difference(x, y) != Rgb{0, 0, 0}); });
    EXPECT_FALSE(same_pixels(held, current));
    EXPECT_TRUE(
        same_pixels(lit, make_image(held.size(), [&](int x, int y) { return Grey(held(x, y) != current(x, y)); })));
}

TEST_F(Tuning, BothSidesLookTheSameWayInASphere) {
    start(balanced + Words{"--input-projection", "vr180"});
    press("shift+b");
    drag({260, 150}, {200, 200});
    ASSERT_THAT(command_line(), HasSubstr("--look"));
    const Image<Rgb> difference = saved_picture();
    EXPECT_TRUE(same_pixels(difference, make_image(difference.size(), [](int, int) { return Rgb{0, 0, 0}; })));
}

TEST_F(Tuning, WithoutATrueViewBothSidesGetTheStandInOfEvaluateAndATime) {
    start(balanced + trace);
    for (const char* key : {"b", "shift+p", "shift+p"}) press(key);
    wait_for_title("(paper,");
    stop(SIGTERM);
    EXPECT_NEAR(last_traced("held stand-in dB"), evaluated({"--preset", "balanced"}, "redrawn_psnr_db"), 0.01);
    EXPECT_NEAR(last_traced("stand-in dB"), evaluated({"--preset", "paper"}, "redrawn_psnr_db"), 0.01);
    EXPECT_GT(last_traced("A ms"), 0);
    EXPECT_GT(last_traced("B ms"), 0);
}

TEST_F(Tuning, TheTunePageScoresAStillUnasked) {
    ASSERT_EQ(play(balanced + trace + Words{"--tab", "tune", "--quit-after", "1"}).exit_code, 0);
    EXPECT_NEAR(last_traced("stand-in dB"), evaluated({"--preset", "balanced"}, "redrawn_psnr_db"), 0.01);
}

TEST_F(Tuning, LoadsATrueViewWhileItRuns) {
    const std::string truth = folder / "truth.png";
    run_midview(Words{"render", "--preset", "paper", "-o", truth} + kDemo);
    start(balanced + trace + Words{"--renderer", "gl"});
    choose_file("ctrl+t", photograph + ".missing");
    EXPECT_THAT(wait_for_message("error: "), HasSubstr(".missing"));
    run_midview(Words{"render", "--preset", "paper", "--display-size", "64x36", "-o", folder / "small.png"} + kDemo);
    choose_file("ctrl+t", folder / "small.png");
    EXPECT_THAT(wait_for_message("error: "), HasSubstr("is 64x36, but a true view must have the size of an eye"));
    choose_file("ctrl+t", truth);
    wait_for_message("loaded ");
    settle();
    stop(SIGTERM);
    EXPECT_NEAR(last_traced("PSNR dB"), evaluated({"--preset", "balanced", "--truth", truth}, "psnr_db"), 0.01);
}

TEST_F(Tuning, TheTrueViewOfASphereHasTheSizeOfItsFlatWindow) {
    const Words sphere = {"--preset", "fast", "--input-projection", "vr180"};
    const std::string whole_eye = folder / "eye.png", truth = folder / "truth.png";
    run_midview(Words{"render", "--preset", "fast", "-o", whole_eye} + kDemo);
    run_midview(Words{"render", photograph, "--position", "0.4", "-o", truth} + sphere);
    const Outcome refused = run_midview(Words{"evaluate", photograph, "--truth", whole_eye} + sphere);
    EXPECT_EQ(refused.exit_code, 1);
    EXPECT_THAT(refused.err, HasSubstr("The true view is 128x72, but the picture is"));

    start(Words{photograph, "--truth", whole_eye, "--renderer", "gl"} + sphere + trace);
    choose_file("ctrl+t", truth);
    wait_for_message("loaded ");
    settle();
    EXPECT_EQ(stop(SIGTERM), 0);
    EXPECT_NEAR(last_traced("PSNR dB"), evaluated(sphere + Words{"--truth", truth}, "psnr_db"), 0.01);
}

TEST_F(Tuning, ADamagedTrueViewLeavesThePictureAndTheStandIn) {
    run_midview(Words{"render", "--preset", "paper", "--frames", "0:2", "-o", folder / "truth%d.png"} + kDemo);
    write_file(folder / "truth1.png", read_file(folder / "truth1.png").substr(0, 200));
    const Outcome outcome = play(
        kDemo + trace + Words{"--preset", "fast", "--no-pace", "--quit-after", "2", "--truth", folder / "truth%d.png"});
    ASSERT_EQ(outcome.exit_code, 0) << outcome.err;
    EXPECT_GT(last_traced("stand-in dB"), 10);
}

}  // namespace
}  // namespace midview
