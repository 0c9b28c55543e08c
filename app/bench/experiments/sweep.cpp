// Measures how the matchers' time grows with size, range, window and paths, changing one at a time.
#include <fmt/core.h>

#include "app/bench/bench.hpp"
#include "app/bench/experiments/kernels.hpp"
#include "core/log.hpp"
#include "stereo/bp/bp_matcher.hpp"
#include "stereo/sgm/sgm_matcher.hpp"

namespace midview::experiments {
namespace {

/// Times one disparity map with the census cost, if the matcher fits in the device's memory.
template <class Matcher, class Settings>
void time_match(Bench& bench, const std::string& name, GreyPair eyes, int disparities, const Settings& settings) {
    const Device& device = bench.device();
    if (Matcher::bytes_needed(device, eyes.size(), disparities, Cost::census, settings) > device.free_memory() / 2) {
        return notice("{} is left out, for lack of memory", name);
    }
    Matcher matcher(device);
    Image<Disparity> map(device, eyes.size());
    bench.begin_row();
    bench.time_on_device(name, [&](int /*run*/) {
        matcher.match({eyes, {}, {0, disparities - 1}, Cost::census}, settings, map);
    });
    bench.results().back().size = eyes.size();
    bench.results().back().disparities = disparities;
}

void time_each_matcher(Bench& bench, const char* axis, const std::string& value, GreyPair eyes, int disparities) {
    const auto name = [&](const char* matcher) { return fmt::format("{}-by-{}/{}", matcher, axis, value); };
    time_match<LocalMatcher>(bench, name("local"), eyes, disparities, LocalSettings{});
    time_match<SgmMatcher>(bench, name("sgm"), eyes, disparities, SgmSettings{});
    time_match<BpMatcher>(bench, name("bp"), eyes, disparities, BpSettings{});
}

void sweep_size(Bench& bench) {
    const int disparities = bench.range().count();
    for (const int quarters : {1, 2, 4, 8}) {
        const Size size{bench.size().width * quarters / 4, bench.size().height * quarters / 4};
        if (std::max(size.width, size.height) > kMaxEyeSide) continue;
        Bench resized(bench.device(), size, disparities, demo_input(size, disparities));
        const DeviceGreyEyes eyes(resized, 0);
        time_each_matcher(bench, "size", fmt::format("{}x{}", size.width, size.height), eyes.pair(), disparities);
    }
}

void sweep_settings(Bench& bench) {
    const DeviceGreyEyes eyes(bench, 0);
    for (const int count : {32, 64, 128, 256, 512}) {
        time_each_matcher(bench, "range", std::to_string(count), eyes.pair(), count);
    }
    const int disparities = bench.range().count();
    for (const auto& [name, shape] : {std::pair{"box", WindowShape::box}, {"weighted", WindowShape::weighted}}) {
        for (const int side : {3, 9, 17, 25, kMaxWindowSide}) {
            time_match<LocalMatcher>(bench, fmt::format("local-by-{0}-window/{1}x{1}", name, side), eyes.pair(),
                                     disparities, LocalSettings{{side, side}, shape});
        }
    }
    for (const int paths : {1, 2, 4, 8, 16}) {
        time_match<SgmMatcher>(bench, fmt::format("sgm-by-paths/{}", paths), eyes.pair(), disparities,
                               SgmSettings{.paths = paths});
    }
}

/// Varies the block shape of the separate K2 kernel. The matchers' own shapes are fixed by the range.
void sweep_blocks(Bench& bench) {
    Workload work(bench, {});
    StageKernels stages(work);
    bench.begin_row();
    stages.compute_costs(0);
    for (const Size block : {Size{256, 1}, {64, 4}, {32, 8}, {16, 16}, {8, 32}, {2, 128}, {8, 4}}) {
        bench.time_on_device(fmt::format("k2-by-block/{}x{}", block.width, block.height),
                             [&](int /*run*/) { stages.aggregate(block); });
    }
}

const bool kRegistered = register_experiment("sweep", [](Bench& bench) {
    sweep_size(bench);
    sweep_settings(bench);
    if (bench.device().is_cuda()) sweep_blocks(bench);
});

}  // namespace
}  // namespace midview::experiments
