// A generated picture in host memory to its subject's mask in host memory, with OpenCV's GrabCut timed beside it.
#include <opencv2/imgproc.hpp>

#include "app/bench/bench.hpp"
#include "media/demo/demo_scene.hpp"
#include "tools/cut/grab_cut.hpp"

namespace midview {
namespace {

constexpr Size kSize{640, 480};
/// Around the large balloon, with a good deal of sky, mountains and lake.
constexpr Rect kBox{270, 50, 260, 270};
constexpr int kOpenCvIterations = 5;

/// Once, as it takes seconds.
void time_opencv(Bench& bench, Image<Rgb>& picture) {
    const auto start = std::chrono::steady_clock::now();
    cv::Mat labels, background, subject;
    cv::grabCut(cv::Mat(kSize.height, kSize.width, CV_8UC3, picture.data()), labels,
                {kBox.x, kBox.y, kBox.width, kBox.height}, background, subject, kOpenCvIterations,
                cv::GC_INIT_WITH_RECT);
    BenchResult& result = bench.report("opencv-grabcut", {milliseconds_since(start)});
    result.size = kSize;
    result.device = Device::cpu().info().name;
}

void time_cut(Bench& bench) {
    const Device& device = bench.device();
    Image<Rgb> generated(kSize);
    DemoScene(kSize, {0, 0}).draw(0, 0.5f, generated);
    Image<Rgba> picture(kSize, device.staging_memory()), on_device(device, kSize);
    std::transform(generated.data(), generated.data() + kSize.area(), picture.data(), opaque);
    Image<Grey> mask(kSize, device.staging_memory());

    GrabCut cutter(device);
    bench.time_on_host("cut", [&](int /*run*/) {
        copy(device, picture, on_device.view());
        copy(device, cutter.cut(on_device, {kBox}), mask.view());
        device.synchronize();
    });
    bench.results().back().size = kSize;

    time_opencv(bench, generated);
}

const bool kRegistered = register_bench_row("cut", time_cut);

}  // namespace
}  // namespace midview
