#include "core/trace/trace_file.hpp"

#include <gmock/gmock.h>
#include <sys/resource.h>

#include <csignal>

#include "core/error.hpp"
#include "core/trace.hpp"
#include "tests/support/files.hpp"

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

std::size_t count_of(const TraceSummary& summary, std::string_view label) {
    return summary.find(label) ? summary.find(label)->samples.size() : 0;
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
                HasSubstr(path.ends_with("csv") ? R"("'=1+1, ""quoted"" )" : R"("=1+1, \"quoted\"\n)"));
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

TEST(TraceRecorder, NeedsAKnownEnding) {
    EXPECT_THROW(TraceRecorder("trace.txt"), UsageError);
}

}  // namespace
}  // namespace midview
