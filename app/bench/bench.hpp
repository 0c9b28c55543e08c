// The benchmark harness. The other files in this folder register their rows with it.
#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include "core/clock.hpp"
#include "core/frame.hpp"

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

/// Gives a row its device, its input and its timers, and collects the results.
class Bench {
public:
    struct Eyes {
        Image<Rgb> left;
        Image<Rgb> right;
    };
    /// An input makes the view of a given frame from a position, in host memory. It is empty if there is no such view.
    using Input = std::function<Image<Rgb>(int frame, float position)>;

    Bench(Device device, Size size, int disparities, Input input);

    const Device& device() const { return device_; }
    Size size() const { return size_; }
    DisparityRange range() const { return {0, disparities_ - 1}; }
    /// Returns a frame of the input. Frames are made on first use and last as long as the Bench.
    const Eyes& eyes(int frame);
    Image<Rgb> view(int frame, float position) { return input_(frame, position); }

    /// Starts a row, whose reported memory is the GPU's peak from here on.
    void begin_row();
    /// Warms up, and then times work that is queued on the device, by the device's own clock. `work` gets the run's
    /// number.
    void time_on_device(const std::string& name, const std::function<void(int run)>& work);
    /// Warms up, and then times work that is complete when it returns, by the wall clock.
    void time_on_host(const std::string& name, const std::function<void(int run)>& work);
    /// Records the samples of a row that does its own timing. Returns the new result, so that the row can correct its
    /// size or device.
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

/// Returns which of `frames` frames a run uses. They are played forwards and backwards, so that the motion never jumps.
inline int ping_pong(int run, int frames) {
    const int period = 2 * (frames - 1);
    return std::min(run % period, period - run % period);
}

struct BenchRow {
    std::string name;
    std::function<void(Bench&)> run;
    bool only_when_named = false;
};

std::vector<BenchRow>& all_bench_rows();

/// Registers a row. The result lets a constant at namespace scope make the call.
bool register_bench_row(std::string name, std::function<void(Bench&)> run);
/// Registers an experiment: a row with many results, which runs only when it is named.
bool register_experiment(std::string name, std::function<void(Bench&)> run);

/// A frame of the input in the device's memory, as the matchers and the rig take it.
struct DeviceEyes {
    DeviceEyes(Bench& bench, int frame);
    StereoPair pair() const { return {left, right}; }
    Frame frame() const { return {left, right}; }
    SharedImage<Rgba> left;
    SharedImage<Rgba> right;
};

struct DeviceGreyEyes {
    DeviceGreyEyes(Bench& bench, int frame);
    GreyPair pair() const { return {left, right}; }
    Image<Grey> left;
    Image<Grey> right;
};

/// Returns the moving demo scene as an input. Its depth spans the disparities from 0 to `disparities` - 1.
Bench::Input demo_input(Size size, int disparities);

/// Returns an input whose every frame is the same two stills, scaled to `size`.
Bench::Input still_input(const std::string& left, const std::string& right, Size size);

/// Returns an SVG bar chart of the median times. Results named GROUP/BAR share a panel, and each panel has its own
/// scale.
std::string draw_chart(const std::vector<BenchResult>& results);

}  // namespace midview
