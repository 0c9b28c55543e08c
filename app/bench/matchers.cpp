// The rows of the matchers and of DepthNet. Each matcher does the same work as a well-known peer, and on the CPU
// OpenCV's is timed beside it.
#include <opencv2/calib3d.hpp>

#include "app/bench/bench.hpp"
#include "core/device.hpp"
#include "stereo/bp/bp_matcher.hpp"
#include "stereo/learned/depth_net.hpp"
#include "stereo/local/local_matcher.hpp"
#include "stereo/raw_matcher.hpp"
#include "stereo/refine/filters.hpp"
#include "stereo/sgm/sgm_matcher.hpp"

namespace midview {
namespace {

constexpr int kWindowSide = 9;

void time_opencv_bm(Bench& bench, DeviceGreyEyes& eyes) {
    constexpr int kDisparityStep = 16;
    const Size size = bench.size();
    if (std::min(size.width, size.height) <= kWindowSide) return;  // StereoBM refuses such small pictures.
    cv::setNumThreads(thread_count());
    const auto matcher = cv::StereoBM::create(round_up(bench.range().count(), kDisparityStep), kWindowSide);
    const cv::Mat left(size.height, size.width, CV_8U, eyes.left.data());
    const cv::Mat right(size.height, size.width, CV_8U, eyes.right.data());
    cv::Mat map;
    bench.time_on_host("opencv-bm", [&](int /*run*/) { matcher->compute(left, right, map); });
}

/// The local matcher does the work of OpenCV's StereoBM.
void time_local(Bench& bench) {
    DeviceGreyEyes eyes(bench, 0);
    Image<Disparity> map(bench.device(), bench.size());
    LocalMatcher matcher(bench.device());
    const MatchTask task{eyes.pair(), {}, bench.range(), Cost::grey};
    const LocalSettings settings{.window = {kWindowSide, kWindowSide}, .subpixel = false};
    bench.time_on_device("local", [&](int /*run*/) { matcher.match(task, settings, map); });
    if (!bench.device().is_cuda()) time_opencv_bm(bench, eyes);
}

const bool kLocal = register_bench_row("local", time_local);

/// SGM runs as its peers do: census cost, sub-pixel refinement, a left-right check and a 3x3 median.
void time_sgm(Bench& bench, int paths) {
    const Device& device = bench.device();
    const DeviceGreyEyes eyes(bench, 0);
    SgmMatcher matcher(device);
    Image<Disparity> left(device, bench.size());
    Image<Disparity> right(device, bench.size());
    Image<Disparity> checked(device, bench.size());
    bench.time_on_device("sgm" + std::to_string(paths), [&](int) {
        matcher.match({eyes.pair(), {}, bench.range(), Cost::census}, {.paths = paths}, left, right);
        // The right map is in whole pixels, so the check tolerates an extra half pixel.
        check_consistency(device, Side::left, left, right, kSubpixels * 3 / 2, checked);
        median_3x3(device, checked, left);
    });
}

void time_opencv_sgbm(Bench& bench, const char* name, int mode) {
    DeviceGreyEyes eyes(bench, 0);
    const cv::Mat left(bench.size().height, bench.size().width, CV_8U, eyes.left.data());
    const cv::Mat right(left.size(), CV_8U, eyes.right.data());
    const int disparities = round_up(bench.range().count(), 16);
    if (disparities >= left.cols) return;  // OpenCV would have no column to match.
    // The peer gets a 3x3 block, the penalties that OpenCV's documentation suggests, and its left-right check.
    const auto matcher = cv::StereoSGBM::create(0, disparities, 3, 8 * 9, 32 * 9, 1, 0, 0, 0, 0, mode);
    cv::Mat map;
    bench.time_on_host(name, [&](int) { matcher->compute(left, right, map); });
}

const bool kFourPaths = register_bench_row("sgm4", [](Bench& bench) {
    time_sgm(bench, 4);
    if (bench.device().is_cuda()) return;
    time_opencv_sgbm(bench, "opencv-sgbm-hh4", cv::StereoSGBM::MODE_HH4);
    time_opencv_sgbm(bench, "opencv-sgbm-3way", cv::StereoSGBM::MODE_SGBM_3WAY);
});

/// Each eye is matched in its own grid, as the presets do it, and then checked against the other and filtered.
void time_sgm_of_both_eyes(Bench& bench) {
    const Device& device = bench.device();
    const DeviceGreyEyes eyes(bench, 0);
    RawMatcher matcher(device);
    EyeImages<Disparity> maps, checked;
    maps.resize(device, bench.size());
    checked.resize(device, bench.size());
    bench.time_on_device("sgm4-both", [&](int /*run*/) {
        matcher.match_eyes({eyes.pair(), {}, bench.range(), Cost::census}, {}, maps);
        for (Side side : kSides)
            check_consistency(device, side, maps[side], maps[opposite(side)], kSubpixels, checked[side]);
        for (Side side : kSides) median_3x3(device, checked[side], maps[side]);
    });
}

const bool kBothEyes = register_bench_row("sgm4-both", time_sgm_of_both_eyes);

const bool kEightPaths = register_bench_row("sgm8", [](Bench& bench) { time_sgm(bench, 8); });

/// Belief propagation does the work of OpenCV's: five levels of five iterations on grey differences.
void time_bp(Bench& bench) {
    const DeviceGreyEyes eyes(bench, 0);
    Image<Disparity> map(bench.device(), bench.size());
    BpMatcher matcher(bench.device());
    const MatchTask task{eyes.pair(), {}, bench.range(), Cost::grey};
    const BpSettings settings{.levels = 5, .iterations = 5, .subpixel = false};
    bench.time_on_device("bp", [&](int /*run*/) { matcher.match(task, settings, map); });
}

const bool kBp = register_bench_row("bp", time_bp);

/// DepthNet runs with all its per-pixel work, from the default matcher's raw maps to both eyes' depth.
void time_depth_net(Bench& bench) {
    const Device& device = bench.device();
    Frame frame = DeviceEyes(bench, 0).frame();
    EyeImages<Disparity> raw;
    raw.resize(device, bench.size());
    {
        const DeviceGreyEyes grey(bench, 0);
        RawMatcher matcher(device);
        matcher.match_eyes({grey.pair(), {}, bench.range(), Cost::census}, {}, raw);
        device.synchronize();
    }
    bench.begin_row();  // The matcher's memory is not part of the row.
    DepthNet network(device, nn::Weights::load(""));
    bench.time_on_device("depth-net", [&](int /*run*/) { network.refine(frame, raw.pair(), bench.range()); });
}

const bool kDepthNet = register_bench_row("depth-net", time_depth_net);

}  // namespace
}  // namespace midview
