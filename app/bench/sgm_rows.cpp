// SGM as its peers do it: census, sub-pixel, a left-right check and a 3x3 median.
#include <opencv2/calib3d.hpp>

#include "app/bench/bench.hpp"
#include "stereo/refine/filters.hpp"
#include "stereo/sgm/sgm_matcher.hpp"

namespace midview {
namespace {

void time_sgm(Bench& bench, int paths) {
    const Device& device = bench.device();
    const DeviceGreyEyes eyes(bench, 0);
    SgmMatcher matcher(device);
    Image<Disparity> left(device, bench.size());
    Image<Disparity> right(device, bench.size());
    Image<Disparity> checked(device, bench.size());
    bench.time_on_device("sgm" + std::to_string(paths), [&](int) {
        matcher.match({eyes.pair(), {}, bench.range(), Cost::census}, {.paths = paths}, left, right);
        // The right map is in whole pixels, hence the extra half.
        check_consistency(device, Side::left, left, right, kSubpixels * 3 / 2, checked);
        median_3x3(device, checked, left);
    });
}

void time_opencv(Bench& bench, const char* name, int mode) {
    DeviceGreyEyes eyes(bench, 0);
    const cv::Mat left(bench.size().height, bench.size().width, CV_8U, eyes.left.data());
    const cv::Mat right(left.size(), CV_8U, eyes.right.data());
    const int disparities = round_up(bench.range().count(), 16);
    if (disparities >= left.cols) return;  // OpenCV would have no column to match.
    // A 3x3 block with the penalties that OpenCV's documentation suggests, and the left-right check on.
    const auto matcher = cv::StereoSGBM::create(0, disparities, 3, 8 * 9, 32 * 9, 1, 0, 0, 0, 0, mode);
    cv::Mat map;
    bench.time_on_host(name, [&](int) { matcher->compute(left, right, map); });
}

const bool kFourPaths = register_bench_row("sgm4", [](Bench& bench) {
    time_sgm(bench, 4);
    if (bench.device().is_cuda()) return;
    time_opencv(bench, "opencv-sgbm-hh4", cv::StereoSGBM::MODE_HH4);
    time_opencv(bench, "opencv-sgbm-3way", cv::StereoSGBM::MODE_SGBM_3WAY);
});

const bool kEightPaths = register_bench_row("sgm8", [](Bench& bench) { time_sgm(bench, 8); });

}  // namespace
}  // namespace midview
