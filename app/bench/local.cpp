// The local matcher doing the work of OpenCV's StereoBM, which on the CPU is timed beside it.
#include <opencv2/calib3d.hpp>

#include "app/bench/bench.hpp"
#include "core/device.hpp"
#include "stereo/local/local_matcher.hpp"

namespace midview {
namespace {

constexpr int kWindowSide = 9;

void time_opencv(Bench& bench, DeviceGreyEyes& eyes) {
    constexpr int kDisparityStep = 16;
    const Size size = bench.size();
    if (std::min(size.width, size.height) <= kWindowSide) return;  // StereoBM refuses these.
    cv::setNumThreads(thread_count());
    const auto matcher = cv::StereoBM::create(round_up(bench.range().count(), kDisparityStep), kWindowSide);
    const cv::Mat left(size.height, size.width, CV_8U, eyes.left.data());
    const cv::Mat right(size.height, size.width, CV_8U, eyes.right.data());
    cv::Mat map;
    bench.time_on_host("opencv-bm", [&](int /*run*/) { matcher->compute(left, right, map); });
}

void time_local(Bench& bench) {
    DeviceGreyEyes eyes(bench, 0);
    Image<Disparity> map(bench.device(), bench.size());
    LocalMatcher matcher(bench.device());
    const MatchTask task{eyes.pair(), {}, bench.range(), Cost::grey};
    const LocalSettings settings{.window = {kWindowSide, kWindowSide}, .subpixel = false};
    bench.time_on_device("local", [&](int /*run*/) { matcher.match(task, settings, map); });
    if (!bench.device().is_cuda()) time_opencv(bench, eyes);
}

const bool kRegistered = register_bench_row("local", time_local);

}  // namespace
}  // namespace midview
