#include "render/display/depth_gauge.hpp"

#include <algorithm>
#include <cmath>

#include "core/for_each_pixel.hpp"

namespace midview {
namespace {

constexpr Size kSampleGrid = {64, 48};
constexpr double kLeftOut = 0.03;  ///< At each end.
constexpr double kSettlingSeconds = 0.6;
/// A longer gap between frames is a seek, or a time in which nothing was measured.
constexpr double kLongestGapSeconds = 2;

struct SampleMap {
    ImageView<const Disparity> map;
    ImageView<Disparity> samples;

    MIDVIEW_HD void operator()(int x, int y) const {
        samples(x, y) =
            map((2 * x + 1) * map.width / (2 * samples.width), (2 * y + 1) * map.height / (2 * samples.height));
    }
};

}  // namespace

DepthExtent DepthGauge::extent_of(const Readback<Disparity>& reading) {
    const std::span<const Disparity> samples = reading.receive();
    known_.assign(samples.begin(), samples.end());
    std::erase(known_, kUnknownDisparity);
    if (known_.empty()) return {};
    const auto percentile = [&](double part) {
        const auto at = known_.begin() + std::ptrdiff_t(part * double(known_.size()));
        std::nth_element(known_.begin(), at, known_.end());
        return float(*at) / kSubpixels;
    };
    return {percentile(kLeftOut), percentile(1 - kLeftOut)};
}

DepthExtent DepthGauge::measure(const Device& device, const Scene& scene) {
    if (scene.revision != 0 && scene.revision == revision_) return extent_;
    const double elapsed = time_ ? scene.time - *time_ : 0;
    if (scene.starts_shot || elapsed <= 0 || elapsed > kLongestGapSeconds) frames_in_shot_ = 0;

    // Counted only once its reading is on its way, so that a failure leaves none missing.
    const std::size_t frame = frames_in_shot_;
    Readback<Disparity>& reading = readings_[frame % readings_.size()];
    Disparity* const samples = reading.prepare(device, int(kSampleGrid.area()));
    for_each_pixel(
        device, kSampleGrid,
        SampleMap{scene.disparity.left, {samples, kSampleGrid.width, kSampleGrid.height, kSampleGrid.width}});
    reading.send(device);
    ++frames_in_shot_;
    revision_ = scene.revision;
    time_ = scene.time;

    if (frame == 0) {
        extent_ = extent_of(reading);
    } else if (frame > kLag) {
        const DepthExtent seen = extent_of(readings_[(frame - kLag) % readings_.size()]);
        const auto pull = float(1 - std::exp(-elapsed / kSettlingSeconds));
        extent_ = {std::lerp(extent_.far, seen.far, pull), std::lerp(extent_.near, seen.near, pull)};
    }
    return extent_;
}

}  // namespace midview
