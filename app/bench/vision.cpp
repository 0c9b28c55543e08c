// The rows that time the analysis around matching: the rig's features and corrections, and optical flow.
#include "app/bench/bench.hpp"
#include "rig/rig.hpp"
#include "vision/flow/tracker.hpp"

namespace midview {
namespace {

/// Times the full analysis that starts a shot: black bars, features, alignment, colour and range, with the waits and
/// the host's fitting between them.
void time_features(Bench& bench) {
    const DeviceEyes eyes(bench, 0);
    Rig rig(bench.device());
    bench.time_on_host("features", [&](int /*run*/) {
        Frame frame = eyes.frame();
        std::optional<RigHistory> history;
        rig.correct(frame, history, {});
    });
}

/// Times the rig stage within a shot. Its measurements take turns, so frames differ in cost: the median is over the
/// means of whole rounds, and the p99 over single frames. The right eye is warped and recoloured, as in the costliest
/// footage without a calibration.
void time_rig(Bench& bench) {
    constexpr int kRound = 8;
    const int rounds = bench.device().is_cuda() ? 100 : 3;
    const DeviceEyes eyes(bench, 0);
    RigSettings settings;
    settings.alignment = {.offset = 3, .roll = 0.4f};
    settings.colour = {.gain = {1.1f, 1, 0.9f}};
    Rig rig(bench.device());
    std::optional<RigHistory> history;
    const auto correct_next = [&] {
        Frame frame = eyes.frame();
        rig.correct(frame, history, settings);
    };
    correct_next();

    std::vector<double> frames;
    std::vector<double> means(rounds);
    for (int frame = 0; frame < rounds * kRound; ++frame) {
        const auto start = std::chrono::steady_clock::now();
        correct_next();
        bench.device().synchronize();
        frames.push_back(milliseconds_since(start));
        means[frame / kRound] += frames.back() / kRound;
    }
    std::sort(means.begin(), means.end());
    bench.report("rig", frames).median_ms = means[means.size() / 2];
}

const bool kRig = register_bench_row("features", time_features) && register_bench_row("rig", time_rig);

/// Times a grey frame on the device to its full-size flow field, continuing the previous frame's tracks.
void time_track(Bench& bench) {
    constexpr int kFrames = 4;
    std::vector<Image<Grey>> frames;
    for (int frame = 0; frame < kFrames; ++frame) frames.push_back(DeviceGreyEyes(bench, frame).left);

    Tracker tracker(bench.device());
    Tracks tracks = tracker.track(frames[1], {});
    bench.time_on_device("track", [&](int run) { tracks = tracker.track(frames[ping_pong(run, kFrames)], tracks); });
}

const bool kTrack = register_bench_row("track", time_track);

}  // namespace
}  // namespace midview
