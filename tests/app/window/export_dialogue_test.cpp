// Exporting from the window.
#include <gmock/gmock.h>

#include <csignal>
#include <thread>

#include "app/run_options.hpp"
#include "app/window/export/export_plan.hpp"
#include "media/file_names.hpp"
#include "tests/app/window/desktop.hpp"
#include "tests/support/images.hpp"
#include "tests/support/sockets.hpp"

namespace midview {
namespace {

using testing::Contains, testing::ElementsAre, testing::HasSubstr, testing::Not;

class WindowExport : public DesktopTest {
protected:
    /// Starts a long export, and waits until it has reported progress.
    void start_long_export() {
        start(kPausedDemo + Words{"--frames", "0:20000"});
        choose_file("ctrl+e", folder / "long.mp4");
        wait_until([&] { return testing::Matches(testing::ContainsRegex("exporting [1-9]"))(title()); }, "progress");
    }
};

TEST_F(WindowExport, WritesTheShownFrameAsRenderDoesAndAsksBeforeReplacing) {
    start(kPausedDemo + Words{"--position", "-0.25"});
    for (const char* key : {"d", "Right", "Right"}) press(key);
    wait_for_title("frame 2");
    const std::string output = folder / "it's -- %s.png";
    write_file(output, "older");
    choose_file("ctrl+e", output);
    press("Return");
    EXPECT_EQ(wait_for_message("exported "), output);
    run_midview(Words{"render", "--preset", "fast", "--position=-0.25", "--display", "anaglyph", "--frames", "2:3",
                      "-o", folder / "expected.png"} +
                kDemo);
    EXPECT_TRUE(same_pixels(read_still(output), read_still(folder / "expected.png")));

    write_file(output, "newer");
    choose_file("ctrl+e", output);
    press("Escape");
    choose_file("ctrl+e", "/dev/v4l/by-id/no-such-camera");
    EXPECT_THAT(wait_for_message("error: the export failed: "), HasSubstr("there is no such device"));
    EXPECT_EQ(read_file(output), "newer");
}

TEST_F(WindowExport, HoldingEnterReplacesNothing) {
    start(kPausedDemo);
    write_file(folder / "demo-view.mp4", "older");
    press("ctrl+e");
    xdotool({"keydown", "Return"});
    wait_for_message("demo-view.mp4 exists");
    xdotool({"sleep", "2", "keyup", "Return"});  // Keys repeat after a quarter of a second.
    press("Escape");
    settle();
    EXPECT_THAT(messages(), Not(HasSubstr("exporting")));
}

TEST_F(WindowExport, EnterExportsAfterAClickHasLeftTheName) {
    start(kPausedDemo + Words{"--frames", "0:2"});
    press("ctrl+e");
    move_mouse({200, 200});  // This lies in the empty list.
    xdotool({"sleep", "0.5", "mousedown", "1", "sleep", "0.5", "mouseup", "1"});
    wait_until(
        [&] {
            press("Return");
            return !folder.names().empty();
        },
        "the export");
}

TEST_F(WindowExport, StaysOpenUntilTheNameCanBeWritten) {
    const std::string input = folder / "a-fsbs.png";
    run_midview(Words{"render", "--preset", "fast", "--display", "sbs", "-o", input} + kDemo);
    start({input, "--preset", "fast"});
    press("ctrl+e");
    for (const auto& [name, cause] : {std::pair("a-fsbs.png", "is an input"),
                                      {"trip.2024", "its extension must name"},
                                      {"missing/view.png", "missing/view.png"},
                                      {"video1", "exported "}}) {
        choose_file("ctrl+a", name);
        wait_for_message(cause);
    }
    EXPECT_THAT(folder.names(), ElementsAre("a-fsbs.png", "video1.png"));
    EXPECT_THAT(messages(), Not(HasSubstr("the export failed")));
}

TEST_F(WindowExport, KeepsTheBytesOfTheInputsName) {
    const ScratchFolder album;
    const std::string stem = "caf\xE9 \U0001F600 ##1 \"x\"";
    run_midview(Words{"render", "--preset", "fast", "--display", "sbs", "-o", album / (stem + "-fsbs.png")} + kDemo);
    start({album / (stem + "-fsbs.png"), "--preset", "fast"});
    for (const char* key : {"ctrl+e", "Return"}) press(key);
    wait_for_message("exported ");
    EXPECT_THAT(folder.names(), ElementsAre(stem + "-view.png"));
}

TEST_F(WindowExport, SendsAStream) {
    const Listener receiver;
    start(kPausedDemo + Words{"--frames", "0:5"});
    choose_file("ctrl+e", fmt::format("tcp://127.0.0.1:{}", receiver.port()));
    wait_for_message("exported tcp://");
    write_file(folder / "received.ts", receiver.receive_all());
    EXPECT_EQ(describe_video(folder / "received.ts").eye, (Size{128, 72}));
}

TEST_F(WindowExport, AnEndlessStreamStopsWhenTheWindowIsKilled) {
    const Listener receiver;
    start(kPausedDemo);
    choose_file("ctrl+e", fmt::format("tcp://127.0.0.1:{}", receiver.port()));
    wait_for_message("export: computing ");
    wait_for_title("exporting (");
    const pid_t exporter = std::stoi(run_program({"cat", fmt::format("/proc/{0}/task/{0}/children", process())}).out);
    const auto runs = [&] { return std::filesystem::exists(fmt::format("/proc/{}/exe", exporter)); };
    ASSERT_TRUE(runs());
    stop(SIGKILL);
    for (int tries = 0; tries < 600 && runs(); ++tries) std::this_thread::sleep_for(std::chrono::milliseconds(100));
    if (!runs()) return;
    kill(exporter, SIGKILL);
    FAIL() << "the export has outlived the window";
}

TEST_F(WindowExport, LeavesTheWindowLiveAndCanBeCancelled) {
    start_long_export();
    press("Right");
    wait_for_title("frame 1, exporting");
    press("ctrl+e");
    wait_for_message("an export is running");
    press("ctrl+shift+e");
    wait_for_message("cancelled the export");
    wait_for_title("frame 1 (");
    EXPECT_THAT(folder.names(), ElementsAre("long.partial.mp4"));
    EXPECT_GT(describe_video(folder / "long.partial.mp4").frame_count, 1);
    EXPECT_THAT(messages(), Not(HasSubstr("error")));
}

TEST_F(WindowExport, EndsWithTheWindowAndKeepsWhatIsFinished) {
    start_long_export();
    EXPECT_EQ(stop(SIGTERM), 0);
    EXPECT_THAT(folder.names(), ElementsAre("long.partial.mp4"));
}

class ExportPlans : public testing::Test {
protected:
    ExportPlans() {
        for (const char* name : {"a-fsbs.png", "b-fsbs.png"})
            run_midview(Words{"render", "--preset", "fast", "--display", "sbs", "-o", album / name} + kDemo);
        Settings settings = RunOptions().settings;
        settings.apply(Preset::fast);
        settings.render.sweep = true;
        settings.render.sweep_period = 0.1f;
        const Words input = {album / "a-fsbs.png"};
        plan.emplace(settings, input, open_source(input, {}, Device::cpu())->info(), 0);
    }

    const Parameter* option(const std::string& file, const std::string& name) {
        for (const Parameter* offered : plan->options(file)) {
            if (offered->name == name) return offered;
        }
        return nullptr;
    }

    ScratchFolder album, outputs;
    std::optional<ExportPlan> plan;
};

TEST_F(ExportPlans, EveryFormatIsOneThatRenderWritesWithoutAWarning) {
    std::string name = outputs / "view";
    for (const ExportFormat& format : kExportFormats) {
        SCOPED_TRACE(fmt::format("{} {}", format.kind, format.label));
        name = plan->choose_format(name, format);
        EXPECT_EQ(name, outputs / "view" + format.ending);
        for (const ExportFormat& other : kExportFormats) EXPECT_EQ(plan->has_format(name, other), &other == &format);
        const Outcome outcome = run_midview(plan->command(name));
        EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
        EXPECT_THAT(outcome.err, Not(HasSubstr("warning")));
        const bool animated = read_file(numbered_or_same(name, 2)).find("ANIM") != std::string::npos;
        if (format.label == std::string("WebP")) {
            EXPECT_EQ(animated, format.kind == "Animation");
        }
    }
    EXPECT_EQ(describe_video(outputs / "view.mp4").frame_count, 3);
}

TEST_F(ExportPlans, OffersTheOptionsOfTheFormatWithItsDefaults) {
    EXPECT_EQ(plan->suggested_name(), "a-view.png") << "fsbs in the name would make players split the view";
    EXPECT_FALSE(option("a.png", "quality"));
    EXPECT_FALSE(option("a.jpg", "codec"));
    EXPECT_EQ(option("a.html", "quality")->text(), "98");
    plan->set(*option("a.mkv", "codec"), "ffv1");
    plan->set(*option("a.html", "quality"), "90");
    EXPECT_THROW(plan->set(*option("a.png", "display-size"), "wide"), UsageError);
    EXPECT_THAT(plan->command("a.mkv"), Contains("--codec=ffv1"));
    EXPECT_THAT(plan->command("a.html"), testing::AllOf(Contains("--quality=90"), Not(Contains("--codec=ffv1"))));
}

TEST_F(ExportPlans, TheSuggestedNameFollowsTheDisplayAndIsNoInput) {
    const auto format = [](std::string_view label) {
        return &*std::ranges::find(kExportFormats, label, &ExportFormat::label);
    };
    plan->set(*option("a.png", "display"), "anaglyph");
    EXPECT_EQ(plan->suggested_name(), "a-anaglyph.png");
    plan->set(*option("a.png", "display"), "sbs");
    EXPECT_EQ(plan->suggested_name(), "a-midview-fsbs.png");
    EXPECT_EQ(plan->choose_format("a-midview-fsbs.png", *format("MPO")), "a.mpo");
    EXPECT_EQ(plan->choose_format("udp://127.0.0.1:5000", *format("MP4")), "a-fsbs.mp4");
}

TEST_F(ExportPlans, AStreamOrADeviceGetsWhatTheWindowShows) {
    const Words input = {album / "a-fsbs.png"};
    EXPECT_THAT(plan->command("/dev/video9"), Contains("--sweep"));
    plan.emplace(RunOptions().settings, input, open_source(input, {}, Device::cpu())->info(), 0);
    EXPECT_THAT(plan->command("/dev/video9"), Not(Contains("--sweep")));
    EXPECT_THAT(plan->command("a.mp4"), Contains("--sweep"));
    EXPECT_FALSE(option("/dev/video9", "quality"));
    EXPECT_FALSE(plan->takes_folder("udp://127.0.0.1:5000"));
}

TEST_F(ExportPlans, OnlyAFilmOrASequenceOfOneCanBeResumed) {
    EXPECT_FALSE(option("a.mp4", "resume"));
    plan.emplace(RunOptions().settings, Words{"demo"}, open_source({"demo"}, {}, Device::cpu())->info(), 0);
    ASSERT_TRUE(option("a.mp4", "resume"));
    plan->set(*option("a.mp4", "resume"), "true");
    EXPECT_THAT(plan->command("a-%04d.png"), Contains("--resume=true"));
    EXPECT_THAT(plan->command("a.gif"), Not(Contains("--resume=true")));
}

TEST_F(ExportPlans, UnderAutoAFilmsFrameGetsTheNetworksOfThePausedWindow) {
    Settings settings = RunOptions().settings;
    settings.source.demo_size = {128, 72};
    plan.emplace(settings, Words{"demo"}, open_source({"demo"}, settings.source, Device::cpu())->info(), 2);
    const Words on_cpu = {"--backend", "cpu"};
    const Outcome outcome = run_midview(plan->command(outputs / "frame.png") + on_cpu);
    EXPECT_THAT(outcome.err, Not(HasSubstr("warning")));
    run_midview(Words{"render", "--preset", "best", "--frames", "2:3", "-o", outputs / "best.png"} + kDemo + on_cpu);
    EXPECT_TRUE(same_pixels(read_still(outputs / "frame.png"), read_still(outputs / "best.png")));

    EXPECT_THAT(plan->command("film.mp4"), Not(Contains("--refinement=learned")));
    plan->set(*option("frame.png", "display"), "quilt");
    EXPECT_THAT(plan->command("frame.png"), Not(Contains("--refinement=learned")));
}

TEST_F(ExportPlans, TakesTheWholeFolder) {
    ASSERT_EQ(plan->photographs(), 2u);
    plan->whole_folder = true;
    EXPECT_THROW(plan->check(std::filesystem::path(album / "a").parent_path().string() + ".jpg"), UsageError);
    for (const char* name : {"all.jpg", "all.html"}) EXPECT_EQ(run_midview(plan->command(outputs / name)).exit_code, 0);
    EXPECT_THAT(outputs.names(), ElementsAre("all", "all.html"));
    EXPECT_EQ(read_still(outputs / "all/b-fsbs.jpg").size(), (Size{128, 72}));
}

}  // namespace
}  // namespace midview
