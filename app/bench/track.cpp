// From a grey frame on the device to its full-size motion field, with the trackers handed on.
#include "app/bench/bench.hpp"
#include "vision/flow/tracker.hpp"

namespace midview {
namespace {

void time_track(Bench& bench) {
    constexpr int kFrames = 4;
    std::vector<Image<Grey>> frames;
    for (int frame = 0; frame < kFrames; ++frame) frames.push_back(DeviceGreyEyes(bench, frame).left);

    Tracker tracker(bench.device());
    Tracks tracks = tracker.track(frames[1], {});
    bench.time_on_device("track",
                         [&](int run) { tracks = tracker.track(frames[there_and_back(run, kFrames)], tracks); });
}

const bool kRegistered = register_bench_row("track", time_track);

}  // namespace
}  // namespace midview
