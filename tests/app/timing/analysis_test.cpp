#include "app/timing/analysis.hpp"

#include <gmock/gmock.h>

#include <sstream>

#include "app/timing/remedies.hpp"
#include "app/window/ui/timing_page.hpp"
#include "core/trace/trace.hpp"
#include "core/trace/trace_file.hpp"

namespace midview {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::Field;
using testing::Not;

/// Makes a trace from CSV rows, whose cells are the start, the frame's time, and those of the named columns.
TraceSummary trace_of(const std::string& columns, const std::vector<std::string>& rows) {
    std::stringstream file;
    file << "trace version,start ms,frame ms," << columns << '\n';
    for (const std::string& row : rows) file << "1," << row << '\n';
    return read_csv_trace(file);
}

auto blames(const char* stage, bool stall, const std::vector<std::size_t>& frames) {
    return testing::AllOf(Field(&Blame::stage, stage), Field(&Blame::stall, stall), Field(&Blame::frames, frames));
}

TEST(TraceAnalysis, FramesInFlightHaveALatencyAboveTheirBudgetAndStillHoldIt) {
    const TraceSummary trace =
        trace_of("CUDA/upload ms,CUDA/match ms", {"0,12,4,12", "5,12,4,12", "10,12,4,12", "15,12,4,12"});
    const TraceAnalysis analysis(trace, 6);
    EXPECT_EQ(analysis.pace().throughput(), 200);
    EXPECT_EQ(analysis.pace().latency.p50, 12);
    EXPECT_EQ(analysis.pace().judged, 3);
    EXPECT_EQ(analysis.pace().missed, 0);
    EXPECT_THAT(analysis.stack(2), ElementsAre(1.25, 3.75, 0));
}

const std::string kSideStreamColumns = "CUDA/track ms,CUDA/match ms,CUDA/refine ms,CUDA overlap/track ms";

TEST(TraceAnalysis, WhatRunsBesideTheMainStreamAddsNothingToTheFrame) {
    const TraceSummary trace =
        trace_of(kSideStreamColumns, {"0,20,18,12,7,18", "20,20,18,12,7,18", "40,20,18,12,7,18"});
    const TraceAnalysis analysis(trace, 16);
    EXPECT_THAT(analysis.stack(1), ElementsAre(0, 12, 7, 1));
    EXPECT_THAT(analysis.blames(), ElementsAre(blames("CUDA/match", false, {1, 2})));
    EXPECT_TRUE(analysis.is_layer(*trace.find("CUDA/track ms")));
}

TEST(TraceAnalysis, TrackingThatOverlapsNothingIsAStageLikeAnyOther) {
    const TraceSummary trace = trace_of(kSideStreamColumns, {"0,20,12,5,3", "20,20,12,5,3", "40,20,12,5,3"});
    const TraceAnalysis analysis(trace, 16);
    EXPECT_THAT(analysis.stack(1), ElementsAre(12, 5, 3, 0));
    EXPECT_THAT(analysis.blames(), ElementsAre(blames("CUDA/track", false, {1, 2})));
}

TEST(TraceAnalysis, ASideStreamIsBlamedOnlyForAStallThatOutlastsTheMainStream) {
    const TraceSummary trace = trace_of(kSideStreamColumns, {"0,9,4,5,4,4", "10,9,4,5,4,4", "20,39,34,35,4,34",
                                                             "60,9,4,5,4,4", "70,40,40,5,4,9", "110,9,4,5,4,4"});
    const TraceAnalysis analysis(trace, 16);
    ASSERT_THAT(analysis.blames(), ElementsAre(blames("CUDA/match", true, {2}), blames("CUDA/track", true, {4})));
    EXPECT_EQ(analysis.blames()[1].took, 40);
    EXPECT_EQ(analysis.blames()[1].usual, 4);
    EXPECT_THAT(analysis.stack(4), ElementsAre(31, 5, 4, 0));
}

TEST(TraceAnalysis, ASideStreamThatOnlyOverlapsLessHasNotStalled) {
    const TraceSummary trace = trace_of(kSideStreamColumns + ",CPU/track ms",
                                        {"0,9,4,5,4,4,1", "10,9,4,5,4,4,1", "20,13,4,5,4,,5", "40,9,4,5,4,4,1"});
    EXPECT_THAT(TraceAnalysis(trace, 10).blames(), ElementsAre(blames("CPU/track", true, {2})));
}

TEST(TraceAnalysis, TheWaitForTheEncoderToOpenIsWarmUpAndALaterWaitIsAStall) {
    std::vector<std::string> rows{"0,5,5",      "5,5,5,,200",   "10,5,5",         "15,195,5,190,4",
                                  "210,5,5,,4", "215,5,5,,200", "220,195,5,190,4"};
    for (int start = 415; rows.size() < 20; start += 5) rows.push_back(fmt::format("{},5,5,,4", start));
    const TraceSummary trace = trace_of("CPU/match ms,CPU/wait for encode ms,encode/encode ms", rows);
    const TraceAnalysis analysis(trace, 16);
    EXPECT_EQ(analysis.pace().judged, 16);
    EXPECT_THAT(analysis.blames(), ElementsAre(blames("encode", true, {6})));
}

TEST(TraceAnalysis, IdleTimeAndWaitingUntilDueAreNotBusy) {
    const TraceSummary trace = trace_of("CPU/wait until due ms", {"0,10", "1000,10", "2000,50,40", "2050,50,40"});
    EXPECT_EQ(TraceAnalysis(trace).pace().throughput(), 100);
}

TEST(TraceAnalysis, AStallOnTheGpuIsNotBlamedOnWhatWaitsForIt) {
    const TraceSummary trace = trace_of("CPU/upload ms,CUDA/match ms,CUDA/refine ms,GL/warp ms",
                                        {"0,9,1,2,4,1", "10,9,1,2,4,1", "20,39,32,32,4,33", "60,9,1,2,4,1",
                                         "70,29,1,2,24,1", "99,9,1,2,4,1", "110,9,1,2,4,1", "120,50,1,2,4,1"});
    EXPECT_THAT(
        TraceAnalysis(trace, 16).blames(),
        ElementsAre(blames("CUDA/match", true, {2}), blames("CUDA/refine", true, {4}), blames("other", true, {7})));
}

TEST(TraceAnalysis, ASlowRunIsBlamedOnTheLongestStageAndNotOnAWaitForTheGpu) {
    const TraceSummary trace = trace_of("CPU/upload ms,CUDA/match ms,CUDA/refine ms",
                                        {"0,20,18,7,12", "20,20,18,7,12", "40,23,18,10,12", "63,20,18,7,12"});
    EXPECT_THAT(TraceAnalysis(trace, 16).blames(), ElementsAre(blames("CUDA/refine", false, {1, 2, 3})));
}

TEST(TraceAnalysis, TheInnermostStageThatHoldsAStallIsBlamed) {
    const TraceSummary trace = trace_of("CPU/rig ms,CPU/features ms,CPU/survey ms,CPU/match ms",
                                        {"0,9,1,,,8", "10,9,1,,,8", "20,29,21,3,17,8", "60,9,1,,,8"});
    EXPECT_THAT(TraceAnalysis(trace, 16).blames(), ElementsAre(blames("CPU/survey", true, {2})));
}

TEST(TraceAnalysis, AStageThatOnceRanWithinAnotherStaysALayer) {
    const TraceSummary trace =
        trace_of("CPU/interop ms,CPU/layers ms,nesting",
                 {"0,20,19", "20,20,19", "40,20,19", "60,20,19,20,CPU/layers ms > CPU/interop ms"});
    const TraceAnalysis analysis(trace, 16);
    EXPECT_THAT(analysis.layers(), Contains("CPU/interop"));
    EXPECT_EQ(analysis.longest_stage(0).stage, "CPU/interop");
}

TEST(TraceAnalysis, AWaitForTheDecoderCountsOnlyWhileNothingElseRuns) {
    const TraceSummary trace = trace_of("wait for decode ms,CPU/match ms", {"0,5,,5", "40,5,35,5", "80,5,70,5"});
    const TraceAnalysis analysis(trace, 33);
    EXPECT_EQ(analysis.pace().throughput(), 25);
    EXPECT_THAT(analysis.blames(), ElementsAre(blames("decode", false, {1, 2})));
}

TEST(TraceAnalysis, TheValuesThatASliderPassesShareASegment) {
    const TraceSummary trace = trace_of(
        "marks", {"1,5", "30,5,p2 = 81", "60,5,p2 = 85", "90,5,p2 = 90", "120,5", "2000,5,p2 = 20", "2030,5,p1 = 5"});
    const auto segment = [](const char* label) { return Field(&Segment::label, label); };
    EXPECT_THAT(TraceAnalysis(trace).segments(), ElementsAre(segment(""), segment("dragging p2"), segment("p2 = 90"),
                                                             segment("p2 = 20"), segment("p1 = 5")));
}

TEST(TraceAnalysis, AFrameThatBeganBeforeTheTraceOnlyWarmsUp) {
    const TraceSummary trace = trace_of("marks", {"-90,100", "30,5,preset = fast", "60,5"});
    const TraceAnalysis analysis(trace, 16);
    EXPECT_THAT(analysis.segments(), ElementsAre(Field(&Segment::label, "preset = fast")));
    EXPECT_EQ(analysis.pace().judged, 2);
    EXPECT_EQ(analysis.pace().missed, 0);
}

TEST(PlotHeight, AStallDoesNotFlattenFramesThatAreFarWithinTheirBudget) {
    const TraceSummary trace = trace_of("marks", {"0,5", "40,5", "80,200", "280,5", "320,5"});
    EXPECT_DOUBLE_EQ(plot_height(TraceAnalysis(trace, 40)), 48);
}

TEST(Remedies, FollowTheSettingsThatTheMarksRecord) {
    const TraceSummary trace = trace_of("marks", {"0,5,\"preset = auto; preset auto chose best, since\"",
                                                  "9,5,paths = 8; paths = 99; unknown = 1", "19,5,preset = fast"});
    EXPECT_THAT(remedies_for("CUDA/refine", settings_at(trace, 0)), Contains("--refinement rules"));
    EXPECT_THAT(remedies_for("CUDA/match", settings_at(trace, 0)), Not(Contains("--paths 4")));
    EXPECT_THAT(remedies_for("CUDA/match", settings_at(trace, 1)), Contains("--paths 4"));
    EXPECT_THAT(remedies_for("CUDA/match", settings_at(trace, 2)), Not(Contains("--preset fast")));
}

TEST(RecentFrames, StartAfreshWithEachInput) {
    const ui::RecentFrames recent;
    const auto run = [](int count, const char* stage) {
        for (int index = 0; index < count; ++index) {
            const TraceFrame frame(index);
            const TraceScope scope(stage);
        }
        const ui::RecentFrames other;  // A subscription delivers the events so far.
    };
    run(5, "old");
    trace_mark("position = 1");
    run(1, "old");
    EXPECT_EQ(recent.summary().frames().size(), 6);
    trace_mark("opened film.mkv");
    run(2, "new");
    const TraceSummary summary = recent.summary();
    ASSERT_EQ(summary.frames().size(), 2);
    EXPECT_THAT(summary.frames()[0].marks, ElementsAre("opened film.mkv"));
    EXPECT_FALSE(summary.find("CPU/old ms"));
}

}  // namespace
}  // namespace midview
