#include "core/trace/trace.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <thread>

#include "core/image.hpp"
#include "core/trace/collector.hpp"
#include "core/trace/frame_table.hpp"
#include "core/trace/queue_timeline.hpp"
#include "tests/support/devices.hpp"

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

/// A queue that takes 10 ns from one timestamp to the next, and runs only when it is told to.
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

TEST(Trace, NothingIsKeptWhileNobodyListens) {
    { const TraceScope scope("unheard"); }
    trace_mark("unheard");
    EXPECT_FALSE(tracing());
    EXPECT_TRUE(events_of([] {}).all.empty());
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

TEST(Trace, CudaStagesLieOnTheHostsClock) {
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
    std::vector<FrameRecord> retired;
    FrameTable table(2, [&](const FrameRecord& frame) { retired.push_back(frame); });
    const auto add_frame = [&](int number) { table.add({.kind = Kind::frame, .frame = number, .end = 1'000'000}); };
    add_frame(1);
    add_frame(2);
    table.add({.name = "match", .track = {kCudaTrack}, .frame = 1, .start = 0, .end = 2'000'000});
    table.add({.name = "match", .track = {kCudaTrack}, .frame = 1, .start = 3'000'000, .end = 4'000'000});
    EXPECT_TRUE(retired.empty());
    add_frame(3);

    ASSERT_EQ(retired.size(), 1);
    EXPECT_DOUBLE_EQ(retired[0].milliseconds(), 4);
    EXPECT_DOUBLE_EQ(retired[0].find(kCudaTrack, "match")->value, 3);
    table.add({.name = "too late", .frame = 1});
    EXPECT_EQ(table.frames().front().number, 2);
}

TEST(Distribution, TakesPercentilesByNearestRank) {
    std::vector<float> samples;
    for (int value = 200; value > 0; --value) samples.push_back(float(value));
    const Distribution all = distribution_of(samples);
    EXPECT_THAT((std::array{all.mean, all.p50, all.p90, all.p99, all.max}),
                testing::ElementsAre(100.5, 100, 180, 198, 200));
    EXPECT_EQ(distribution_of({3}).p99, 3);
}

}  // namespace
}  // namespace midview
