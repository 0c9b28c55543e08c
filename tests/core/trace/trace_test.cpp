#include <gmock/gmock.h>
#include <sys/resource.h>

#include <algorithm>
#include <csignal>
#include <thread>

#include "core/error.hpp"
#include "core/image.hpp"
#include "core/trace/collector.hpp"
#include "core/trace/frame_table.hpp"
#include "core/trace/queue_timeline.hpp"
#include "core/trace/trace.hpp"
#include "core/trace/trace_file.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/files.hpp"
#include "tests/support/traces.hpp"

namespace midview {
namespace {

using Kind = TraceEvent::Kind;

struct Events : TraceSink {
    void record(std::span<const TraceEvent> events) override { all.insert(all.end(), events.begin(), events.end()); }

    const TraceEvent& only(std::string_view track, std::string_view name) const {
        const auto matches = [&](const TraceEvent& event) { return event.track.name == track && event.name == name; };
        if (std::ranges::count_if(all, matches) != 1) throw std::logic_error("not one " + std::string(name));
        return *std::ranges::find_if(all, matches);
    }

    std::vector<TraceEvent> all;
};

template <class Work>
Events events_of(Work work) {
    Events events;
    {
        const TraceSubscription subscription(events);
        work();
    }
    return events;
}

/// A fake GPU queue that takes 10 ns from one timestamp to the next, and advances only when run() is called.
class FakeQueue final : public QueueTimeline {
public:
    FakeQueue() : QueueTimeline(kGlTrack) {}
    void run() { finished_ = now_; }

private:
    void write_timestamp(int slot) override { times_[slot] = now_ += 10; }
    std::optional<TraceTime> read_timestamp(int slot) override {
        return times_[slot] <= finished_ ? std::optional(times_[slot]) : std::nullopt;
    }

    std::array<TraceTime, kSlots> times_{};
    TraceTime now_ = 0;
    TraceTime finished_ = 0;
};

TEST(Trace, StagesNestWithinTheirFrame) {
    const Events events = events_of([] {
        const TraceFrame frame(7);
        const TraceScope outer("outer");
        const TraceScope inner(Device::cpu(), "inner");
    });
    const TraceEvent& frame = events.only(kCpuTrack, "frame");
    const TraceEvent& outer = events.only(kCpuTrack, "outer");
    const TraceEvent& inner = events.only(kCpuTrack, "inner");
    EXPECT_TRUE(
        std::ranges::is_sorted(std::array{frame.start, outer.start, inner.start, inner.end, outer.end, frame.end}));
    EXPECT_EQ(outer.depth, 0);
    EXPECT_EQ(inner.depth, 1);
    EXPECT_EQ(inner.frame, frame.frame);
    EXPECT_EQ(events.only("", "source frame").value, 7);
}

TEST(Trace, EachThreadHasATrack) {
    const Events events = events_of([] {
        const TraceScope scope("work");
        std::jthread([] {
            name_trace_track("decode");
            const TraceScope other("work");
        }).join();
    });
    EXPECT_NE(events.only("decode", "work").track.id, events.only(kCpuTrack, "work").track.id);
}

TEST(Trace, RecordsNothingWithoutASubscriber) {
    FakeQueue queue;
    { const TraceScope scope(queue, "unrecorded"); }
    trace_mark("unrecorded");
    EXPECT_FALSE(tracing());
    // Any timestamps that the scope had queued would be submitted here.
    const Events events = events_of([&] {
        queue.run();
        queue.collect();
    });
    EXPECT_TRUE(events.all.empty());
}

/// Stands for an Engine that a user's program holds in a static variable, and that is older than the collector.
struct StaticSubscriber {
    ~StaticSubscriber() {
        trace_mark("during exit");
        subscription.reset();
        _exit(events.all.size() == 2 ? 0 : 1);
    }

    Events events;
    std::optional<TraceSubscription> subscription;
};

void exit_with_a_static_subscriber() {
    static StaticSubscriber subscriber;
    subscriber.subscription.emplace(subscriber.events);
    trace_mark("before exit");
    std::exit(2);
}

TEST(Trace, ASubscriptionMayEndWhileTheProgramExits) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    EXPECT_EXIT(exit_with_a_static_subscriber(), testing::ExitedWithCode(0), "");
}

TEST(Trace, AQueuesStagesArriveLateUnderTheirOwnFrame) {
    FakeQueue queue;
    const Events events = events_of([&] {
        {
            const TraceFrame frame(0);
            const TraceScope outer(queue, "outer");
            const TraceScope inner(queue, "inner");
        }
        queue.run();
        const TraceFrame frame(1);
        const TraceScope unfinished(queue, "unfinished");
    });
    const TraceEvent& outer = events.only(kGlTrack, "outer");
    const TraceEvent& inner = events.only(kGlTrack, "inner");
    EXPECT_THAT((std::array{outer.start, inner.start, inner.end, outer.end}), testing::ElementsAre(10, 20, 30, 40));
    EXPECT_EQ(outer.frame, events.only(kCpuTrack, "outer").frame);
    EXPECT_THROW(events.only(kGlTrack, "unfinished"), std::logic_error);
}

TEST(Trace, AQueueThatIsFarBehindLosesWholeStagesOnly) {
    FakeQueue queue;
    const Events events = events_of([&] {
        {
            const TraceScope outer(queue, "outer");
            for (int stage = 0; stage < QueueTimeline::kSlots; ++stage) const TraceScope inner(queue, "inner");
        }
        queue.run();
        queue.collect();
    });
    EXPECT_EQ(events.only(kGlTrack, "outer").end, 10 * QueueTimeline::kSlots);
}

TEST(Trace, CudaStagesAreTimedOnTheHostClock) {
    SKIP_WITHOUT_CUDA();
    const Device device = Device::cuda();
    Image<std::uint8_t> image(device, {8192, 8192});
    TraceTime finished = 0;
    const Events events = events_of([&] {
        for (const char* name : {"first", "second"}) {
            const TraceScope scope(device, name);
            fill_bytes(device, image, 1);
        }
        device.synchronize();
        finished = trace_now();
    });
    constexpr TraceTime kClockError = 5'000'000;
    const TraceEvent& first = events.only(kCudaTrack, "first");
    const TraceEvent& second = events.only(kCudaTrack, "second");
    EXPECT_GT(first.start, events.only(kCpuTrack, "first").start - kClockError);
    EXPECT_LT(first.start, first.end);
    EXPECT_LE(first.end, second.start);
    EXPECT_LT(second.start, second.end);
    EXPECT_LT(second.end, finished + kClockError);
}

TEST(FrameTable, SumsAStagesRunsAndEndsWithTheGpu) {
    std::vector<FrameRecord> evicted;
    FrameTable table(2, [&](const FrameRecord& frame) { evicted.push_back(frame); });
    const auto add_frame = [&](int number) { table.add({.kind = Kind::frame, .frame = number, .end = 1'000'000}); };
    add_frame(1);
    add_frame(2);
    table.add({.name = "match", .track = {kCudaTrack}, .frame = 1, .start = 0, .end = 2'000'000});
    table.add({.name = "match", .track = {kCudaTrack}, .frame = 1, .start = 3'000'000, .end = 4'000'000});
    EXPECT_TRUE(evicted.empty());
    add_frame(3);

    ASSERT_EQ(evicted.size(), 1);
    EXPECT_DOUBLE_EQ(evicted[0].milliseconds(), 4);
    EXPECT_DOUBLE_EQ(evicted[0].find(kCudaTrack, "match")->value, 3);
    EXPECT_EQ(table.frames().front().number, 2);
    table.evict_all();
    table.add({.name = "too late", .frame = 1});
    EXPECT_TRUE(table.frames().empty());
}

TEST(FrameTable, NestsAStageWithinItsOwnStreamOnly) {
    FrameTable table(2);
    table.add({.name = "census", .track = {kCudaTrack, 1}, .frame = 1, .start = 1, .end = 2, .depth = 1});
    table.add({.name = "upload", .track = {kCudaTrack, 2}, .frame = 1, .start = 0, .end = 3});
    table.add({.name = "match", .track = {kCudaTrack, 1}, .frame = 1, .start = 0, .end = 4});
    EXPECT_EQ(table.frames()[0].find(kCudaTrack, "census")->parent, "match");
}

TEST(Outline, PutsALateStageAfterTheOneBeforeItOnItsOwnTrack) {
    TraceSummary trace;
    FrameRecord frame;
    frame.measures = {{kCpuTrack, "match"}, {kCudaTrack, "match"}, {kCpuTrack, "warp"}};
    trace.add(frame);
    frame.measures = {{kCpuTrack, "match"}, {kCpuTrack, "warp"}, {kCudaTrack, "match"}, {kCpuTrack, "wait"}};
    trace.add(frame);
    std::vector<std::string> labels;
    for (const OutlineRow& row : outline_of({&trace, 1})) labels.push_back(row.series->label);
    EXPECT_THAT(labels,
                testing::ElementsAre("frame ms", "CPU/match ms", "CPU/warp ms", "CPU/wait ms", "CUDA/match ms"));
}

TEST(Distribution, TakesPercentilesByNearestRank) {
    std::vector<float> samples;
    for (int value = 200; value > 0; --value) samples.push_back(float(value));
    const Distribution all = distribution_of(samples);
    EXPECT_THAT((std::array{all.mean, all.p50, all.p90, all.p99, all.max}),
                testing::ElementsAre(100.5, 100, 180, 198, 200));
    EXPECT_EQ(distribution_of({3}).p99, 3);
}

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

TEST_P(TraceFile, KeepsNestingAndGivesAMarkToTheFrameThatItConcerns) {
    TraceRecorder recorder(path);
    run_frames(1, "first");
    trace_mark("-between \"frames\"");
    for (const char* inner : {"early", "late"}) {
        const TraceFrame frame(0);
        if (inner[0] == 'l') trace_mark("within");
        {
            const TraceScope outer("outer");
            const TraceScope nested(inner);
        }
        const TraceScope last("last");
    }
    recorder.finish();

    const TraceSummary summary = read_trace(path);
    ASSERT_EQ(summary.frames().size(), 3);
    EXPECT_THAT(summary.frames()[0].marks, ElementsAre());
    EXPECT_THAT(summary.frames()[1].marks, ElementsAre("-between \"frames\""));
    EXPECT_THAT(summary.frames()[2].marks, ElementsAre("within"));
    EXPECT_EQ(summary.find("CPU/early ms")->parent, "CPU/outer ms");
    EXPECT_EQ(summary.find("CPU/late ms")->parent, "CPU/outer ms");
    EXPECT_EQ(summary.find("CPU/last ms")->parent, "");
}

TEST_P(TraceFile, TellsHowLongASideStreamRanBesideTheMainOne) {
    TraceRecorder recorder(path);
    const TraceTime origin = trace_now();
    const auto run = [&](int frame, int stream, const char* name, TraceTime from_ms, TraceTime to_ms, int depth = 0) {
        submit_trace_event({.name = name,
                            .track = {kCudaTrack, stream},
                            .frame = frame,
                            .start = origin + from_ms * 1'000'000,
                            .end = origin + to_ms * 1'000'000,
                            .depth = depth});
    };
    for (const int frame : {1, 2})
        submit_trace_event({.kind = Kind::frame, .frame = frame, .start = origin, .end = origin});
    run(1, 1, "side", 0, 9);
    run(1, 2, "inner", 2, 3, 1);
    run(1, 2, "first", 1, 4);
    run(1, 2, "second", 4, 6);
    run(1, 2, "last", 9, 10);
    run(2, 1, "side", 10, 12);
    run(2, 2, "first", 12, 14);
    recorder.finish();

    const TraceSummary summary = read_trace(path);
    ASSERT_EQ(count_of(summary, "CUDA overlap/side ms"), 1);
    EXPECT_NEAR(summary.find("CUDA overlap/side ms")->at(0).value_or(0), 5, 0.01);
    EXPECT_EQ(count_of(summary, "CUDA overlap/first ms"), 0);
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

TEST(TraceCsv, SkipsAUsersTitlesNotesAndTotals) {
    const ScratchFolder folder;
    write_file(folder / "a.csv",
               "My 27\" panel\rframe,trace version,notes,frame ms\r1,1,\"slow,\r\"\"very\"\"\",1.5,,\r2,1,5\" disk,2\r"
               "Total,2,,3.5\r");
    EXPECT_THAT(read_trace(folder / "a.csv").find(kFrameTimeLabel)->samples, ElementsAre(1.5, 2));
}

TEST(TraceCsv, ReadsSeparatorsOfThousandsUnlessTheyAreAmbiguous) {
    const ScratchFolder folder;
    write_file(folder / "a.csv", "trace version;frame ms\n1;1.234,5\n1;1\u00A0234,5\n1;1,234.5\n");
    EXPECT_THAT(read_trace(folder / "a.csv").find(kFrameTimeLabel)->samples, ElementsAre(1234.5, 1234.5, 1234.5));
    write_file(folder / "a.csv", "trace version,frame ms\n1,\"1,234\"\n");
    EXPECT_THROW(read_trace(folder / "a.csv"), Error);
}

TEST(TraceCsv, PutsSortedRowsBackInOrderButNotJoinedRuns) {
    const ScratchFolder folder;
    write_file(folder / "a.csv", "frame,trace version,frame ms\n2,1,9\n3,1,5\n1,1,4\n");
    EXPECT_THAT(read_trace(folder / "a.csv").find(kFrameTimeLabel)->samples, ElementsAre(4, 9, 5));
    write_file(folder / "a.csv", "frame,trace version,frame ms\n1,1,9\n2,1,5\n1,1,4\n");
    EXPECT_THAT(read_trace(folder / "a.csv").find(kFrameTimeLabel)->samples, ElementsAre(9, 5, 4));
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
    EXPECT_THAT(refusal("a.json", events + R"({"ph":"C","na)"), says("it is cut short"));
    EXPECT_THAT(refusal("a.json", events + "no]}"), says("it is damaged"));
    EXPECT_THAT(refusal("a.csv", "trace version" + std::string(2000, ',')), says("more than 1024"));
    EXPECT_THAT(refusal("a.csv", "trace version,marks\n1,\"open\n1,\n"), says("line 2: a quotation mark"));
    EXPECT_THAT(refusal("a.csv", "trace version,frame ms\n1,fast\n"), says("line 2: \"fast\""));

    const auto huge = refusal("a.csv", "");
    std::filesystem::resize_file(folder / "a.csv", (1 << 30) + 1);
    EXPECT_THAT(huge, says("1 GiB"));
}

// These fixtures were recorded by release 1.0 and must never be regenerated: they show that its files still open.
TEST(ReadTrace, OpensTheFilesOfFormatVersion1) {
    for (const char* name : {"trace-v1.json", "trace-v1.csv"}) {
        const TraceSummary summary = read_trace(std::string("tests/fixtures/") + name);
        EXPECT_EQ(count_of(summary, kFrameTimeLabel), 3) << name;
        EXPECT_EQ(count_of(summary, "CPU/match ms"), 2) << name;
        EXPECT_EQ(count_of(summary, "GL/warp ms"), 3) << name;
        EXPECT_EQ(summary.find("CPU/survey ms")->parent, "CPU/rig ms") << name;
        EXPECT_THAT(summary.frames()[1].marks, ElementsAre("position = 0.55")) << name;
        EXPECT_THAT(summary.find("source frame")->samples, ElementsAre(0, 0, 1)) << name;
    }
    EXPECT_FLOAT_EQ(read_trace("tests/fixtures/trace-v1.csv").find("CPU/match ms")->samples[1], 1.24f);
    EXPECT_FLOAT_EQ(read_trace("tests/fixtures/trace-v1.json").find("CPU/match ms")->samples[1], 1.242530f);
}

// Release 1.1 added the budget, the settings at the start and the CSV's nesting to the same format.
TEST(ReadTrace, OpensTheFilesOfTheSecondRelease) {
    for (const char* name : {"trace-v1-release-1.1.json", "trace-v1-release-1.1.csv"}) {
        const TraceSummary summary = read_trace(std::string("tests/fixtures/") + name);
        ASSERT_EQ(summary.frames().size(), 5) << name;
        EXPECT_THAT(summary.frames()[0].marks, ElementsAre("preset = fast", "demo-size = 96x54", "opened demo"));
        EXPECT_EQ(summary.frames()[3].marks.at(0), "preset = balanced") << name;
        EXPECT_FLOAT_EQ(summary.find("budget ms")->samples[0], 1000 / 30.0f) << name;
        EXPECT_EQ(summary.find("CPU/local match ms")->parent, "CPU/match ms") << name;
    }
}

TEST(TraceRecorder, NeedsAKnownExtension) {
    EXPECT_THROW(TraceRecorder("trace.txt"), UsageError);
}

}  // namespace
}  // namespace midview
