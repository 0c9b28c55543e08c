// The reading, encoding and tracing threads at work together, as a window drives them. Best run under ThreadSanitizer.
#include <random>

#include "core/trace/trace.hpp"
#include "core/trace/trace_file.hpp"
#include "media/file_names.hpp"
#include "media/sink.hpp"
#include "tests/support/clips.hpp"

namespace midview {
namespace {

TEST(MediaThreads, FramesStayInOrderThroughSeeksWhileRecordingsAndTracesComeAndGo) {
    constexpr int kFrames = 20, kSteps = 40;
    const ScratchFolder folder;
    const std::string input = folder / "in%d.png", output = folder / "out%d.png";
    for (int index = 0; index < kFrames; ++index) {
        write_still(numbered_or_same(input, index), plain_picture({8, 4}, {Grey(index), 0, 0}));
    }

    std::mt19937 random(1);
    for (int round = 0; round < 5; ++round) {
        const auto source = open_source({input, input}, {}, Device::cpu());
        TraceRecorder trace(folder / "trace.json");
        Sink sink(output, {}, source->info(), Device::cpu());
        std::vector<int> shown;
        for (int due = 0; std::ssize(shown) < kSteps; ++due) {
            if (due == kFrames || random() % 4 == 0) source->seek(due = int(random() % kFrames));
            const TraceFrame traced(due);
            std::shared_ptr<const DecodedFrame> frame = source->poll();
            if (!frame) frame = source->next();
            ASSERT_EQ(frame->index, due);
            sink.write_eyes(*frame, {std::ssize(shown), 0, 1});
            shown.push_back(due);
        }
        sink.finish();
        trace.finish();

        for (int step = 0; step < kSteps; ++step)
            EXPECT_EQ(read_still(numbered_or_same(output, step))(0, 0).r, shown[step]);
        EXPECT_EQ(read_trace(trace.path()).find(kFrameTimeLabel)->samples.size(), shown.size());
    }
}

}  // namespace
}  // namespace midview
