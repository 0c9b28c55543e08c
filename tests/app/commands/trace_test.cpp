#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <thread>

#include "app/timing/remedies.hpp"
#include "core/progress.hpp"
#include "core/trace/trace.hpp"
#include "core/trace/trace_file.hpp"
#include "pipeline/pipeline.hpp"
#include "tests/support/clips.hpp"
#include "tests/support/files.hpp"

namespace midview {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;
using Json = nlohmann::json;

TEST(TraceCommand, PrintsPercentilesAndComparesTwoRuns) {
    const ScratchFolder folder;
    write_file(folder / "a.csv", "trace version,frame ms,CUDA/match ms\n1,4,1\n1,4,2\n1,4,6\n");
    write_file(folder / "b.csv", "trace version,frame ms,GL/warp ms\n1,5,1\n");
    EXPECT_THAT(run_midview({"trace", folder / "a.csv"}).out,
                ContainsRegex("CUDA/match ms +3 +3.000 +2.000 +6.000 +6.000 +6.000"));
    const std::string comparison = run_midview({"trace", folder / "a.csv", folder / "b.csv"}).out;
    EXPECT_THAT(comparison, ContainsRegex("frame ms +4.000 +5.000 +\\+25.0%"));
    EXPECT_THAT(comparison, ContainsRegex("GL/warp ms +- +1.000 +-"));
}

TEST(TraceCommand, ListsAStageThatOnlyTheSecondTraceHasUnderItsParent) {
    const ScratchFolder folder;
    write_file(folder / "a.csv", "trace version,frame ms,CPU/match ms,CPU/warp ms\n1,4,1,1\n");
    write_file(folder / "b.csv",
               "trace version,frame ms,nesting,CPU/match ms,CPU/warp ms,CPU/sweep ms\n"
               "1,4,CPU/match ms > CPU/sweep ms; CPU/sweep ms > CPU/match ms,1,1,1\n");
    EXPECT_THAT(run_midview({"trace", folder / "a.csv", folder / "b.csv"}).out,
                ContainsRegex("\nCPU/match ms[^\n]*\n  CPU/sweep ms[^\n]*\nCPU/warp ms"));
}

/// The real pipeline's tiny frames take a small part of this budget even on a busy machine.
constexpr int kBudget = 500;

TEST(TraceCommand, TheVerdictNamesAPlantedStallAndItsFrames) {
    const ScratchFolder folder;
    Settings settings;
    settings.source.demo_size = {64, 36};
    {
        TraceRecorder json(folder / "run.json"), csv(folder / "run.csv");
        trace_settings(settings);
        const auto source = open_input({"demo"}, settings, Device::cpu());
        Pipeline pipeline(Device::cpu());
        for (int index = 0; index < 12; ++index) {
            bool stall = index == 4 || index == 5 || index == 9;
            // The matcher reports its progress from within its stage.
            const ProgressListener listener([&](const std::string& report) {
                if (report.starts_with("matching") && std::exchange(stall, false))
                    std::this_thread::sleep_for(std::chrono::milliseconds(kBudget + 100));
            });
            const Pipeline::Input frame = source->next();
            const TraceFrame traced(index);
            pipeline.process(frame, resolve(settings));
        }
    }
    for (const char* name : {"run.json", "run.csv"}) {
        const Outcome outcome = run_midview({"trace", folder / name, "--budget", std::to_string(kBudget)});
        EXPECT_EQ(outcome.exit_code, 1);
        EXPECT_THAT(outcome.out, HasSubstr("Verdict: did not hold 2 fps (500.0 ms a frame): 3 of 11 frames missed"));
        EXPECT_THAT(outcome.out, HasSubstr("Stalled: CPU/match took"));
        EXPECT_THAT(outcome.out, HasSubstr("(source frames 4-5, 9)"));
        EXPECT_THAT(outcome.out, HasSubstr("--preset fast"));

        const Json causes =
            Json::parse(run_midview({"trace", folder / name, "--json", "--budget", std::to_string(kBudget)})
                            .out)[0]["verdict"]["causes"];
        ASSERT_EQ(causes.size(), 1);
        EXPECT_EQ(causes[0]["stage"], "CPU/match");
        EXPECT_EQ(causes[0]["source_frames"], Json({4, 5, 9}));
    }
}

TEST(TraceCommand, TheVerdictBlamesAnOutputThatStopsReading) {
    const ScratchFolder folder;
    const Outcome outcome = run_shell(folder,
                                      "\"$MIDVIEW\" render demo --demo-size 128x72 --preset fast --frames 0:24 -o - "
                                      "--format rgb --trace run.csv | (head -c 100000; sleep 3; cat) > /dev/null; "
                                      "\"$MIDVIEW\" trace run.csv --json --budget 1000");
    const Json verdict = Json::parse(outcome.out)[0]["verdict"];
    EXPECT_EQ(verdict["causes"][0]["stage"], "encode") << verdict;
    EXPECT_NEAR(read_trace(folder / "run.csv").find("budget ms")->samples[0], 1000 / 30.0, 0.01);
}

TEST(TraceCommand, AnExportsWarmUpAndItsRepeatedFramesAreToldApart) {
    const ScratchFolder folder;
    shell(folder,
          "\"$MIDVIEW\" render demo --demo-size 48x32 --preset fast --frames 478:483 --warm-up 2 -o %d.png "
          "--trace run.csv");
    EXPECT_THAT(read_trace(folder / "run.csv").find("source frame")->samples,
                testing::ElementsAre(476, 477, 478, 479, 480, 481, 482));
    EXPECT_THAT(run_midview({"trace", folder / "run.csv", "--budget", "0.000001"}).out,
                HasSubstr("processed 3 of the missed frames twice"));
}

// Stored traces spell the counters like this, so the names are written out.
TEST(TraceCommand, KnowsTheCountersOfTheSecondRelease) {
    const ScratchFolder folder;
    write_file(folder / "a.csv",
               "trace version,frame ms,budget ms,processed twice,pictures dropped by the output\n"
               "1,5,10,,0\n1,5,10,,0\n1,25,10,1,0\n1,5,10,,2\n");
    const std::string verdict = run_midview({"trace", folder / "a.csv"}).out;
    EXPECT_THAT(verdict, HasSubstr("processed 1 of the missed frames twice"));
    EXPECT_THAT(verdict, HasSubstr("and 2 were dropped"));
}

TEST(TraceCommand, AnEvaluationHasASegmentForEachCombination) {
    const ScratchFolder folder;
    const Json run = Json::parse(
        shell(folder,
              "\"$MIDVIEW\" evaluate demo --demo-size 48x32 --frames 0:2 --trace run.json --vary p2=40,80 > /dev/null; "
              "\"$MIDVIEW\" trace run.json --json"))[0];
    ASSERT_EQ(run["segments"].size(), 2);
    EXPECT_EQ(run["segments"][1]["label"], "demo p2=80");
}

TEST(TraceCommand, AStageThatMostFramesLackIsNotSaidToTakeNoTime) {
    const ScratchFolder folder;
    write_file(folder / "a.csv", "trace version,frame ms,CPU/survey ms\n1,5\n1,5\n1,25,20\n1,5\n");
    EXPECT_THAT(run_midview({"trace", folder / "a.csv", "--budget", "10"}).out,
                HasSubstr("Stalled: CPU/survey took 20.0 ms, and does not occur in most frames."));
}

const std::string kTwoSettings =
    "frame,trace version,start ms,marks,frame ms,budget ms,CPU/match ms,CPU/refine ms\n"
    "1,1,0,preset = best,900,40,100,700\n2,1,1000,,100,40,20,75\n3,1,2000,,100,40,20,75\n"
    "4,1,3000,preset = fast; opened <a&b>.mkv,90,40,60,20\n5,1,4000,,20,40,10,5\n6,1,5000,,20,40,10,5\n";

TEST(TraceCommand, ComparesTheSettingsOfOneRecording) {
    const ScratchFolder folder;
    write_file(folder / "a.csv", kTwoSettings);
    const Outcome outcome = run_midview({"trace", folder / "a.csv"});
    EXPECT_EQ(outcome.exit_code, 0) << "only --budget sets the exit code";
    EXPECT_THAT(outcome.out, ContainsRegex("1 +1-3 +2 +10.0 +100.000 +100.000 +preset = best"));
    EXPECT_THAT(outcome.out, ContainsRegex("2 +4-6 +0 +50.0 +20.000 +20.000 +preset = fast"));
    EXPECT_THAT(outcome.out, ContainsRegex("CPU/refine ms +75.000 +5.000\n"));
    EXPECT_THAT(outcome.out, HasSubstr("Too slow in segment 1: CPU/refine takes the most time, 75.0 ms.\n"
                                       "    Missed: frames 2-3.\n    Try: --refinement rules"));

    const Json run = Json::parse(run_midview({"trace", folder / "a.csv", "--json"}).out)[0];
    EXPECT_EQ(run["segments"][1]["throughput_fps"], 50);
    EXPECT_EQ(run["verdict"]["held"], false);
    EXPECT_EQ(run["verdict"]["missed_frames"], Json({2, 3}));
}

TEST(TraceCommand, TheBudgetSetsTheExitCodeByTheLastTrace) {
    const ScratchFolder folder;
    const std::string slow = folder / "slow.csv", fast = folder / "fast.csv";
    write_file(slow, kTwoSettings);
    write_file(fast, "trace version,frame ms\n1,900\n1,5\n");
    EXPECT_EQ(run_midview({"trace", slow, "--budget", "100"}).exit_code, 0);
    EXPECT_EQ(run_midview({"trace", slow, "--budget", "99"}).exit_code, 1);
    EXPECT_EQ(run_midview({"trace", slow, "--budget", "99", "--allow-missed", "50"}).exit_code, 0);
    EXPECT_EQ(run_midview({"trace", slow, "--budget", "99", "--allow-missed", "49"}).exit_code, 1);
    EXPECT_EQ(run_midview({"trace", slow, fast, "--budget", "99"}).exit_code, 0);
    EXPECT_EQ(run_midview({"trace", fast, slow, "--budget", "99"}).exit_code, 1);
    EXPECT_EQ(run_midview({"trace", slow, "--budget", "-1"}).exit_code, 2);
    EXPECT_THAT(run_midview({"trace", fast}).out, HasSubstr("Verdict: the trace records no frame rate"));
}

TEST(TraceCommand, DroppedFramesCountAgainstTheSourcesRateOnly) {
    const ScratchFolder folder;
    write_file(folder / "a.csv", "trace version,frame ms,budget ms,dropped frames\n1,1,8,7\n1,1,8,8\n1,1,8,9\n");
    EXPECT_THAT(run_midview({"trace", folder / "a.csv"}).out,
                HasSubstr("did not hold 125 fps (8.00 ms a frame): 0 of 2 frames missed it, and 2 were dropped"));
    EXPECT_EQ(run_midview({"trace", folder / "a.csv", "--budget", "16"}).exit_code, 0);
}

TEST(TraceCommand, DrawsAChartInWhichMarksStayText) {
    const ScratchFolder folder;
    write_file(folder / "a.csv", kTwoSettings);
    ASSERT_EQ(run_midview({"trace", folder / "a.csv", "--chart", folder / "a.svg"}).exit_code, 0);
    const std::string chart = read_file(folder / "a.svg");
    EXPECT_THAT(chart, HasSubstr(">2: preset = fast; opened &lt;a&amp;b&gt;.mkv<"));
    EXPECT_THAT(chart, HasSubstr(">CPU/refine<"));
    EXPECT_THAT(chart, ContainsRegex("d=\"(M[^M\"]*z){2}\" fill=\"#d22\"")) << "two frames missed";
    EXPECT_THAT(chart, Not(HasSubstr("nan")));
    EXPECT_EQ(run_midview({"trace", folder / "a.csv", "--chart", folder / "a.csv"}).exit_code, 2);
    EXPECT_EQ(read_file(folder / "a.csv"), kTwoSettings);
}

TEST(TraceCommand, AChartTellsTwoTracesOfOneNameApartAndHoldsOnlyWhatXmlAllows) {
    const ScratchFolder folder;
    const std::string trace = folder / "a.csv";
    write_file(trace, "trace version,marks,frame ms\n1,x\x01\uFFFF\uFFFE,5\n");
    ASSERT_EQ(run_midview({"trace", trace, trace, "--chart", folder / "a.svg"}).exit_code, 0);
    EXPECT_THAT(read_file(folder / "a.svg"),
                testing::AllOf(HasSubstr(">A: a.csv<"), HasSubstr(">B: a.csv<"), HasSubstr(">1: x \uFFFD\uFFFD<")));
}

TEST(TraceCommand, NamesAFileThatItCannotRead) {
    const Outcome outcome = run_midview({"trace", "no-such-trace.json"});
    EXPECT_EQ(outcome.exit_code, 1);
    EXPECT_THAT(outcome.err, HasSubstr("no-such-trace.json: No such file"));
}

}  // namespace
}  // namespace midview
