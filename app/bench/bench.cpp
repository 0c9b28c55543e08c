#include "app/bench/bench.hpp"

#include <opencv2/imgproc.hpp>

#include <cmath>

#include "media/demo/demo_scene.hpp"
#include "media/formats/still.hpp"
#include "vision/imgproc/imgproc.hpp"
#if MIDVIEW_WITH_CUDA
#include "core/cuda.hpp"
#endif

namespace midview {
namespace {

using Clock = std::chrono::steady_clock;
using Work = std::function<void(int)>;

constexpr int kWarmUpRuns = 20;
constexpr int kMostRuns = 100;
constexpr int kFewestRuns = 5;
constexpr double kWarmUpMs = 500;
constexpr double kTimedMs = 2000;

/// Warms up, and returns the times of up to kMostRuns runs. Slow rows stop early, so that a row takes only seconds even
/// on a CPU.
std::vector<double> sample(const std::function<double(int)>& timed_run) {
    int run = 0;
    timed_run(run++);  // The first run allocates memory and loads the kernels.
    for (const auto start = Clock::now(); run < kWarmUpRuns && milliseconds_since(start) < kWarmUpMs;) timed_run(run++);
    std::vector<double> samples;
    const auto start = Clock::now();
    while (samples.size() < kFewestRuns || (samples.size() < kMostRuns && milliseconds_since(start) < kTimedMs)) {
        samples.push_back(timed_run(run++));
    }
    return samples;
}

#if MIDVIEW_WITH_CUDA
auto make_timing_event() {
    const auto destroy = [](cudaEvent_t event) { check_cuda_release(cudaEventDestroy(event), "an event"); };
    cudaEvent_t event = nullptr;
    MIDVIEW_CUDA_CHECK(cudaEventCreate(&event));
    return std::unique_ptr<CUevent_st, decltype(destroy)>(event, destroy);
}

std::vector<double> sample_with_events(const Device& device, const Work& work) {
    const auto start = make_timing_event();
    const auto stop = make_timing_event();
    return sample([&](int run) {
        MIDVIEW_CUDA_CHECK(cudaEventRecord(start.get(), device.stream()));
        work(run);
        MIDVIEW_CUDA_CHECK(cudaEventRecord(stop.get(), device.stream()));
        device.synchronize();
        float milliseconds = 0;
        MIDVIEW_CUDA_CHECK(cudaEventElapsedTime(&milliseconds, start.get(), stop.get()));
        return double(milliseconds);
    });
}
#endif

Image<Rgba> with_alpha(const Image<Rgb>& eye) {
    Image<Rgba> colour(eye.size());
    add_alpha(Device::cpu(), eye, colour);
    return colour;
}

Image<Grey> as_grey(const Image<Rgb>& eye) {
    Image<Grey> grey(eye.size());
    convert_to_grey(Device::cpu(), with_alpha(eye), grey);
    return grey;
}

constexpr double kDemoFramesASecond = 30;

cv::Mat as_mat(Image<Rgb>& image) {
    return {image.height(), image.width(), CV_8UC3, image.data()};
}

Image<Rgb> read_scaled(const std::string& path, Size size) {
    Image<Rgb> original = read_still(path);
    Image<Rgb> scaled(size);
    cv::resize(as_mat(original), as_mat(scaled), {size.width, size.height}, 0, 0, cv::INTER_AREA);
    return scaled;
}

}  // namespace

Bench::Bench(Device device, Size size, int disparities, Input input)
    : device_(std::move(device)), size_(size), disparities_(disparities), input_(std::move(input)) {}

const Bench::Eyes& Bench::eyes(int frame) {
    while (int(frames_.size()) <= frame)
        frames_.push_back(std::make_unique<Eyes>(Eyes{input_(int(frames_.size()), 0), input_(int(frames_.size()), 1)}));
    return *frames_[frame];
}

void Bench::begin_row() {
    MemoryClaim::reset_peak(Memory::gpu);
}

void Bench::time_on_device(const std::string& name, const Work& work) {
#if MIDVIEW_WITH_CUDA
    if (device_.is_cuda()) {
        report(name, sample_with_events(device_, work));
        return;
    }
#endif
    time_on_host(name, work);
}

void Bench::time_on_host(const std::string& name, const Work& work) {
    report(name, sample([&](int run) {
               const auto start = Clock::now();
               work(run);
               return milliseconds_since(start);
           }));
}

BenchResult& Bench::report(const std::string& name, std::vector<double> milliseconds) {
    std::sort(milliseconds.begin(), milliseconds.end());
    const auto percentile = [&](double share) { return milliseconds.at(std::ceil(share * milliseconds.size()) - 1); };
    return results_.emplace_back(BenchResult{name, device_.info().name, size_, disparities_, percentile(0.5),
                                             percentile(0.99), to_mib(MemoryClaim::peak(Memory::gpu))});
}

std::vector<BenchRow>& all_bench_rows() {
    static std::vector<BenchRow> rows;
    return rows;
}

bool register_bench_row(std::string name, std::function<void(Bench&)> run) {
    all_bench_rows().push_back({std::move(name), std::move(run)});
    return true;
}

bool register_experiment(std::string name, std::function<void(Bench&)> run) {
    all_bench_rows().push_back({std::move(name), std::move(run), true});
    return true;
}

DeviceEyes::DeviceEyes(Bench& bench, int frame)
    : left(to_device(bench.device(), with_alpha(bench.eyes(frame).left).view())),
      right(to_device(bench.device(), with_alpha(bench.eyes(frame).right).view())) {}

DeviceGreyEyes::DeviceGreyEyes(Bench& bench, int frame)
    : left(to_device(bench.device(), as_grey(bench.eyes(frame).left).view())),
      right(to_device(bench.device(), as_grey(bench.eyes(frame).right).view())) {}

Bench::Input demo_input(Size size, int disparities) {
    // The scene is made on first use, because some rows bring their own input.
    return [size, disparities, scene = std::shared_ptr<DemoScene>()](int frame, float position) mutable {
        if (!scene) scene = std::make_shared<DemoScene>(size, DisparityRange{0, disparities - 1});
        Image<Rgb> view(size);
        scene->draw(frame / kDemoFramesASecond, {position}, view);
        return view;
    };
}

Bench::Input still_input(const std::string& left, const std::string& right, Size size) {
    return [=](int /*frame*/, float position) {
        return position == 0 || position == 1 ? read_scaled(position == 0 ? left : right, size) : Image<Rgb>();
    };
}

}  // namespace midview
