// Exporting from the window.
#include <gmock/gmock.h>

#include <csignal>

#include "app/run_options.hpp"
#include "app/window/export/export_plan.hpp"
#include "media/file_names.hpp"
#include "tests/app/window/desktop.hpp"
#include "tests/support/images.hpp"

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
    choose_file("ctrl+e", folder / "missing/view.png");
    EXPECT_THAT(wait_for_message("error: the export failed: "), HasSubstr("missing"));
    EXPECT_EQ(read_file(output), "newer");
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

TEST_F(ExportPlans, TakesTheWholeFolder) {
    ASSERT_EQ(plan->photographs(), 2u);
    plan->whole_folder = true;
    for (const char* name : {"all.jpg", "all.html"}) EXPECT_EQ(run_midview(plan->command(outputs / name)).exit_code, 0);
    EXPECT_THAT(outputs.names(), ElementsAre("all", "all.html"));
    EXPECT_EQ(read_still(outputs / "all/b-fsbs.jpg").size(), (Size{128, 72}));
}

}  // namespace
}  // namespace midview
