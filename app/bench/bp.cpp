// Belief propagation doing the work of OpenCV's: five levels of five iterations on grey differences.
#include "app/bench/bench.hpp"
#include "stereo/bp/bp_matcher.hpp"

namespace midview {
namespace {

void time_bp(Bench& bench) {
    const DeviceGreyEyes eyes(bench, 0);
    Image<Disparity> map(bench.device(), bench.size());
    BpMatcher matcher(bench.device());
    const MatchTask task{eyes.pair(), {}, bench.range(), Cost::grey};
    const BpSettings settings{.levels = 5, .iterations = 5, .subpixel = false};
    bench.time_on_device("bp", [&](int /*run*/) { matcher.match(task, settings, map); });
}

const bool kRegistered = register_bench_row("bp", time_bp);

}  // namespace
}  // namespace midview
