#include "rig/pressure.hpp"

#include "core/for_each_pixel.hpp"
#include "core/portable.hpp"

namespace midview {
namespace {

constexpr int kSampleSpacing = 4;
constexpr Confidence kTrusted = 128;
/// One sample in this many, at an end, is pressure.
constexpr int kRarest = 500;
constexpr int kFewest = 8;

struct CountAtEnds {
    ImageView<const Disparity> map;
    ImageView<const Confidence> confidence;
    DisparityRange range;
    int* counts;

    MIDVIEW_HD void operator()(int column, int row) const {
        const int x = column * kSampleSpacing;
        const int y = row * kSampleSpacing;
        const Disparity disparity = map(x, y);
        if (disparity == kUnknownDisparity || (!confidence.empty() && confidence(x, y) < kTrusted)) return;
        if (whole_pixels(disparity) <= range.min + 1) atomic_add(counts[0], 1);
        if (whole_pixels(disparity) >= range.max - 1) atomic_add(counts[1], 1);
    }
};

}  // namespace

void PressureGauge::start(const Device& device, const DisparityPair& maps, DisparityRange range) {
    const Size samples{ceil_div(maps.left.width, kSampleSpacing), ceil_div(maps.left.height, kSampleSpacing)};
    for_each_pixel(device, samples,
                   CountAtEnds{maps.left, maps.confidence.left, range, counts_.prepare_cleared(device, 2)});
    counts_.send(device);
    samples_ = int(samples.area());
}

Pressure PressureGauge::collect() const {
    const auto presses = [&](int count) { return count >= kFewest && count >= samples_ / kRarest; };
    const std::span<const int> counts = counts_.receive();
    return {presses(counts[0]), presses(counts[1])};
}

}  // namespace midview
