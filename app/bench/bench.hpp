// A benchmark is one file in this folder, which registers its rows.
#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include "core/stereo.hpp"

namespace midview {

struct BenchResult {
    std::string name;
    std::string device;
    Size size;
    int disparities = 0;
    double median_ms = 0;
    double p99_ms = 0;
    double memory_mib = 0;
};

/// What a row is given: the device, the input, and the clocks.
class Bench {
public:
    struct Eyes {
        Image<Rgb> left;
        Image<Rgb> right;
    };
    /// Makes the frame of that number, in host memory.
    using Input = std::function<Eyes(int frame)>;

    Bench(Device device, Size size, int disparities, Input input);

    const Device& device() const { return device_; }
    Size size() const { return size_; }
    DisparityRange range() const { return {0, disparities_ - 1}; }
    /// Consecutive frames of the input, each made when it is first asked for.
    const Eyes& eyes(int frame);

    /// Starts a row: its memory is the peak from here on.
    void begin_row();
    /// Times work that is queued on the device, by the device's own clock. Warms up first. `work` gets the run's
    /// number.
    void time_on_device(const std::string& name, const std::function<void(int run)>& work);
    /// The same by the wall clock, for work that is complete when it returns.
    void time_on_host(const std::string& name, const std::function<void(int run)>& work);
    /// For a row that takes its own samples. Returns the entry, for a row whose size or device is not the common one.
    BenchResult& report(const std::string& name, std::vector<double> milliseconds);

    std::vector<BenchResult>& results() { return results_; }

private:
    Device device_;
    Size size_;
    int disparities_;
    Input input_;
    std::vector<std::unique_ptr<Eyes>> frames_;
    std::vector<BenchResult> results_;
};

/// By the wall clock.
inline double milliseconds_since(std::chrono::steady_clock::time_point start) {
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

/// Which of `frames` frames a run shows. They are played forwards and backwards, so that the motion never jumps.
inline int there_and_back(int run, int frames) {
    const int period = 2 * (frames - 1);
    return std::min(run % period, period - run % period);
}

struct BenchRow {
    std::string name;
    std::function<void(Bench&)> run;
    bool only_when_named = false;
};

std::vector<BenchRow>& all_bench_rows();

/// For a constant at namespace scope.
bool register_bench_row(std::string name, std::function<void(Bench&)> run);
/// The same for a row of many results, which runs only when it is named.
bool register_experiment(std::string name, std::function<void(Bench&)> run);

/// A frame of the input on the device, as the matchers and the rig take it.
struct DeviceEyes {
    DeviceEyes(Bench& bench, int frame);
    StereoPair pair() const { return {left, right}; }
    Image<Rgba> left;
    Image<Rgba> right;
};

struct DeviceGreyEyes {
    DeviceGreyEyes(Bench& bench, int frame);
    GreyPair pair() const { return {left, right}; }
    Image<Grey> left;
    Image<Grey> right;
};

}  // namespace midview
