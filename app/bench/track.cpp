// From a grey frame on the device to its full-size motion field, with the trackers handed on.
#include <cstdlib>

#include "app/bench/bench.hpp"
#include "vision/tracking/tracker.hpp"

namespace midview {
namespace {

void time_track(Bench& bench) {
    constexpr int kFrames = 4;
    std::vector<Image<Grey>> frames;
    for (int frame = 0; frame < kFrames; ++frame) frames.push_back(DeviceGreyEyes(bench, frame).left);

    Tracker tracker(bench.device());
    tracker.track(frames[1], Succession::starts_shot);
    bench.time_on_device("track", [&](int run) {
        const int there_and_back = kFrames - 1 - std::abs(run % (2 * kFrames - 2) - (kFrames - 1));
        tracker.track(frames[there_and_back], Succession::follows);
    });
}

[[maybe_unused]] const bool kRegistered = register_bench_row("track", time_track);

}  // namespace
}  // namespace midview
