// The rows of the cut and stitch tools, which bring their own inputs.
#include <opencv2/imgproc.hpp>

#include <cmath>

#include "app/bench/bench.hpp"
#include "core/device.hpp"
#include "core/error.hpp"
#include "media/demo/demo_scene.hpp"
#include "tools/cut/grab_cut.hpp"
#include "tools/stitch/stitcher.hpp"
#include "vision/imgproc/imgproc.hpp"
#include "vision/imgproc/interpolate.hpp"

namespace midview {
namespace {

constexpr Size kCutSize{640, 480};
/// The box surrounds the large balloon, with a good deal of sky, mountains and lake.
constexpr Rect kBox{270, 50, 260, 270};
constexpr int kOpenCvIterations = 5;

/// Runs OpenCV's GrabCut only once, because it takes seconds.
void time_opencv_grabcut(Bench& bench, Image<Rgb>& picture) {
    const auto start = std::chrono::steady_clock::now();
    cv::Mat labels, background, subject;
    cv::grabCut(cv::Mat(kCutSize.height, kCutSize.width, CV_8UC3, picture.data()), labels,
                {kBox.x, kBox.y, kBox.width, kBox.height}, background, subject, kOpenCvIterations,
                cv::GC_INIT_WITH_RECT);
    BenchResult& result = bench.report("opencv-grabcut", {milliseconds_since(start)});
    result.size = kCutSize;
    result.device = Device::cpu().info().name;
}

/// Times a generated picture in host memory to its subject's mask in host memory, and OpenCV's GrabCut beside it.
void time_cut(Bench& bench) {
    const Device& device = bench.device();
    Image<Rgb> generated(kCutSize);
    DemoScene(kCutSize, {0, 0}).draw(0, {0.5f}, generated);
    Image<Rgba> picture(kCutSize, device.staging_memory()), on_device(device, kCutSize);
    add_alpha(Device::cpu(), generated, picture);
    Image<Grey> mask(kCutSize, device.staging_memory());

    GrabCut cutter(device);
    bench.time_on_host("cut", [&](int /*run*/) {
        copy(device, picture, on_device.view());
        copy(device, cutter.cut(on_device, {kBox}), mask.view());
        device.synchronize();
    });
    bench.results().back().size = kCutSize;

    time_opencv_grabcut(bench, generated);
}

const bool kCut = register_bench_row("cut", time_cut);

constexpr Size kPhotoSize{3840, 2880};
constexpr float kFocal = 3700;  ///< In pixels, for a field of view of 55 degrees.
/// The demo scene is wrapped around the camera, on a cylinder whose radius is given in the scene's pixels.
constexpr Size kSceneSize{4200, 1680};
constexpr float kSceneRadius = 1850;

struct Pose {
    float pan;
    float roll;
    float gain;
};

/// The photographs are out of order, hand-held and automatically exposed. Neighbours share a third of their view.
constexpr Pose kPoses[] = {{0.64f, 0.02f, 0.85f}, {-0.64f, -0.03f, 1.1f}, {0, 0, 1}};

/// Draws what a camera with that pose sees of the scene.
void photograph(ImageView<const Rgba> scene, Pose pose, ImageView<Rgb> picture) {
    const float cosine = std::cos(pose.roll) / kFocal, sine = std::sin(pose.roll) / kFocal;
    parallel_for(kPhotoSize.height, [&](int begin, int end) {
        for (int y = begin; y < end; ++y) {
            for (int x = 0; x < kPhotoSize.width; ++x) {
                const Point off{float(x) - float(kPhotoSize.width - 1) / 2,
                                float(y) - float(kPhotoSize.height - 1) / 2};
                const Point ray{cosine * off.x - sine * off.y, sine * off.x + cosine * off.y};
                const Point at{float(scene.width) / 2 + kSceneRadius * (pose.pan + std::atan(ray.x)),
                               float(scene.height) / 2 + kSceneRadius * ray.y / std::sqrt(1 + ray.x * ray.x)};
                picture(x, y) =
                    without_alpha(reexposed(interpolate<Bilinear>(scene, at), {pose.gain, pose.gain, pose.gain}));
            }
        }
    });
}

/// Times three generated photographs in host memory to their panorama in host memory, with nothing known beforehand.
void time_stitch(Bench& bench) {
    const Device& device = bench.device();
    Image<Rgb> drawn(kSceneSize);
    DemoScene(kSceneSize, {0, 0}).draw(0, {0.5f}, drawn);
    Image<Rgba> scene(kSceneSize);
    add_alpha(Device::cpu(), drawn, scene);

    std::vector<Image<Rgb>> pictures;
    std::vector<StitchInput> photographs;
    for (const Pose& pose : kPoses) {
        photograph(scene, pose, pictures.emplace_back(kPhotoSize, device.staging_memory()));
        photographs.push_back({pictures.back()});
    }

    Stitcher stitcher(device);
    Image<Rgba> result;
    bench.time_on_host("stitch", [&](int /*run*/) {
        const Panorama panorama = stitcher.stitch(photographs);
        if (!panorama.left_out.empty()) throw Error("the benchmark's photographs were not all stitched");
        copy(device, panorama.pixels, result.resize(device.staging_memory(), panorama.pixels.size()));
        device.synchronize();
    });
    bench.results().back().size = kPhotoSize;
}

const bool kStitch = register_bench_row("stitch", time_stitch);

}  // namespace
}  // namespace midview
