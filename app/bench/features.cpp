// The rig stage on eyes that are on the device: the full analysis that starts a shot, and its cost within one.
#include "app/bench/bench.hpp"
#include "rig/rig.hpp"

namespace midview {
namespace {

/// Bars, features, alignment, colour and range, with the waits and the host's fitting between them.
void time_features(Bench& bench) {
    const DeviceEyes eyes(bench, 0);
    Rig rig(bench.device());
    bench.time_on_host("features", [&](int /*run*/) {
        Frame frame = eyes.frame();
        std::optional<RigHistory> history;
        rig.correct(frame, history, {});
    });
}

/// Frames differ, since measurements take turns. So a sample is the mean over a round of turns, and the p99 is of
/// single frames. The right eye is moved and recoloured, as the costliest footage without a calibration would be.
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

const bool kRegistered = register_bench_row("features", time_features) && register_bench_row("rig", time_rig);

}  // namespace
}  // namespace midview
