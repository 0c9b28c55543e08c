#include "core/trace/trace_file.hpp"

#include <gmock/gmock.h>
#include <sys/resource.h>

#include <csignal>

#include "core/error.hpp"
#include "core/trace/trace.hpp"
#include "tests/support/files.hpp"
#include "tests/support/traces.hpp"

namespace midview {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

void run_frames(int count, const char* stage) {
    for (int index = 0; index < count; ++index) {
        const TraceFrame frame(index);
        const TraceScope scope(stage);
        trace_counter("answer", 42.5);
    }
}

class TraceFile : public testing::TestWithParam<const char*> {
protected:
    ScratchFolder folder;
    std::string path = folder / GetParam();
};
INSTANTIATE_TEST_SUITE_P(, TraceFile, testing::Values("run.json", "run.csv"),
                         [](const auto& name) { return std::string(name.param).substr(4); });

TEST_P(TraceFile, HoldsEveryFrameAndAStageThatStartsLate) {
    TraceRecorder recorder(path);
    run_frames(300, "early");
    trace_mark("=1+1, \"quoted\"\n\xFF");
    run_frames(2, "late");
    recorder.finish();

    const TraceSummary summary = read_trace(path);
    EXPECT_EQ(count_of(summary, kFrameTimeLabel), 302);
    EXPECT_EQ(count_of(summary, "CPU/early ms"), 300);
    EXPECT_EQ(count_of(summary, "CPU/late ms"), 2);
    EXPECT_THAT(summary.find("answer")->samples, testing::Each(42.5f));
    EXPECT_THAT(read_file(path),
                HasSubstr(path.ends_with("csv") ? "\"'=1+1, \"\"quoted\"\" \uFFFD\"," : R"("=1+1, \"quoted\"\n)"));
    EXPECT_THAT(folder.names(), ElementsAre(GetParam()));
}

TEST_P(TraceFile, ARunWithoutAFrameLeavesAnOlderFileAlone) {
    write_file(path, "older");
    { const TraceRecorder recorder(path); }
    EXPECT_EQ(read_file(path), "older");
    EXPECT_THAT(folder.names(), ElementsAre(GetParam()));
}

TEST_P(TraceFile, StaysReadableWhenTheDiskIsFull) {
    rlimit before{};
    getrlimit(RLIMIT_FSIZE, &before);
    const auto handler = std::signal(SIGXFSZ, SIG_IGN);
    TraceRecorder recorder(path);
    run_frames(3, "stage");
    while (!std::filesystem::exists(path)) usleep(1000);

    const rlimit small{4000, before.rlim_max};
    setrlimit(RLIMIT_FSIZE, &small);
    run_frames(500, "stage");
    EXPECT_THAT([&] { recorder.finish(); }, ThrowsMessage<Error>(HasSubstr("cannot write " + path)));
    setrlimit(RLIMIT_FSIZE, &before);
    std::signal(SIGXFSZ, handler);
    EXPECT_GT(count_of(read_trace(path), kFrameTimeLabel), 0);
}

TEST_P(TraceFile, RefusesOtherFilesAndLaterFormats) {
    const auto failure = [&](const std::string& contents) {
        write_file(path, contents);
        return [&] { read_trace(path); };
    };
    EXPECT_THAT(failure(""), ThrowsMessage<Error>(HasSubstr(path)));
    EXPECT_THAT(failure(R"({"traceEvents": []})"), ThrowsMessage<Error>(HasSubstr("not recorded by Midview")));
    EXPECT_THAT(failure(path.ends_with("csv") ? "frame,trace version\n1,2\n" : R"({"midviewTraceVersion": 2})"),
                ThrowsMessage<Error>(HasSubstr("version 2")));
}

TEST(TraceCsv, ReadsWhatASpreadsheetHasSaved) {
    const ScratchFolder folder;
    write_file(
        folder / "a.CSV",
        "\xEF\xBB\xBF\"frame\";trace version;marks;frame ms;notes\r\n1;1;\"a; b\";1,5;slow\r\n;;;\r\n2;1;;2,25\r\n");
    EXPECT_THAT(read_trace(folder / "a.CSV").find(kFrameTimeLabel)->samples, ElementsAre(1.5, 2.25));
}

TEST(TraceCsv, PassesOverAUsersTitlesNotesAndTotals) {
    const ScratchFolder folder;
    write_file(folder / "a.csv",
               "My 27\" panel\rframe,trace version,notes,frame ms\r1,1,\"slow,\r\"\"very\"\"\",1.5,,\r2,1,5\" disk,2\r"
               "Total,2,,3.5\r");
    EXPECT_THAT(read_trace(folder / "a.csv").find(kFrameTimeLabel)->samples, ElementsAre(1.5, 2));
}

TEST(ReadTrace, RefusesWhatIsPastItsLimitsWithTheCause) {
    const ScratchFolder folder;
    const auto refusal = [&](const std::string& name, const std::string& contents) {
        write_file(folder / name, contents);
        return [path = folder / name] { read_trace(path); };
    };
    const auto says = [](const char* cause) { return ThrowsMessage<Error>(HasSubstr(cause)); };
    const std::string events = R"({"midviewTraceVersion":1,"traceEvents":[)";
    EXPECT_THAT(refusal("a.json", events + std::string(100'000, '[')), says("an entry is too large"));
    EXPECT_THAT(refusal("a.json", events + R"({"ph":"C","name":"a","ts":1e300,"args":{}}]})"), says("too large"));
    EXPECT_THAT(refusal("a.csv", "trace version" + std::string(2000, ',')), says("more than 1024"));
    EXPECT_THAT(refusal("a.csv", "trace version,marks\n1,\"open\n1,\n"), says("line 2: a quotation mark"));
    EXPECT_THAT(refusal("a.csv", "trace version,frame ms\n1,fast\n"), says("line 2: \"fast\""));

    const auto huge = refusal("a.csv", "");
    std::filesystem::resize_file(folder / "a.csv", (1 << 30) + 1);
    EXPECT_THAT(huge, says("1 GiB"));
}

// Recorded by the first release, and never to be made again: they show that such files still open.
TEST(ReadTrace, OpensTheFilesOfFormatVersion1) {
    for (const char* name : {"trace-v1.json", "trace-v1.csv"}) {
        const TraceSummary summary = read_trace(std::string("tests/fixtures/") + name);
        EXPECT_EQ(count_of(summary, kFrameTimeLabel), 3) << name;
        EXPECT_EQ(count_of(summary, "CPU/match ms"), 2) << name;
        EXPECT_EQ(count_of(summary, "GL/warp ms"), 3) << name;
        EXPECT_THAT(summary.find("source frame")->samples, ElementsAre(0, 0, 1)) << name;
    }
    EXPECT_FLOAT_EQ(read_trace("tests/fixtures/trace-v1.csv").find("CPU/match ms")->samples[1], 1.24f);
    EXPECT_FLOAT_EQ(read_trace("tests/fixtures/trace-v1.json").find("CPU/match ms")->samples[1], 1.242530f);
}

TEST(TraceRecorder, NeedsAKnownEnding) {
    EXPECT_THROW(TraceRecorder("trace.txt"), UsageError);
}

}  // namespace
}  // namespace midview
