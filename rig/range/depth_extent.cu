#include "rig/range/depth_extent.hpp"

#include <algorithm>
#include <cmath>

#include "core/for_each_pixel.hpp"

namespace midview {
namespace {

/// The pixels from one sample of the finer grid to the next.
constexpr int kOverflowSpacing = 4;

/// One thread handles one point of the finer grid, which counts overflow. The first 64x48 threads also fill the coarser
/// grid, and compare the eyes there.
struct SampleDepth {
    ImageView<const Disparity> map;
    ImageView<const Confidence> confidence;
    StereoPair eyes;
    DisparityRange range;
    DepthMeter::Samples* samples;

    MIDVIEW_HD static int gradient(ImageView<const Rgba> eye, int x, int y) {
        return luma(eye.clamped(x + 2, y)) - luma(eye.clamped(x - 2, y));
    }

    /// Returns whether a pixel and its counterpart differ much in colour or in horizontal gradient.
    MIDVIEW_HD bool is_mismatched(int x, int y) const {
        constexpr int kColourTolerance = 60, kGradientTolerance = 16;
        const int other = other_column(Side::left, x, map(x, y));
        if (!eyes.right.contains(other, y)) return false;
        const int left = gradient(eyes.left, x, y), right = gradient(eyes.right, other, y);
        return colour_distance(eyes.left(x, y), eyes.right(other, y)) > kColourTolerance ||
               2 * std::abs(left - right) > kGradientTolerance + std::abs(left) + std::abs(right);
    }

    MIDVIEW_HD void operator()(int column, int row) const {
        constexpr int kColumns = DepthMeter::kGrid.width, kRows = DepthMeter::kGrid.height;
        constexpr Confidence kTrusted = 128;
        constexpr int kGradientNoise = 6;
        if (column < kColumns && row < kRows) {
            const int x = (2 * column + 1) * map.width / (2 * kColumns), y = (2 * row + 1) * map.height / (2 * kRows);
            samples->grid[row * kColumns + column] = map(x, y);
            if (is_mismatched(x, y)) atomic_add(samples->mismatches, 1);
        }
        const int x = column * kOverflowSpacing, y = row * kOverflowSpacing;
        if (!map.contains(x, y) || map(x, y) == kUnknownDisparity) return;
        if (!confidence.empty() && confidence(x, y) < kTrusted) return;
        const bool at_min = whole_pixels(map(x, y)) <= range.min + 1, at_max = whole_pixels(map(x, y)) >= range.max - 1;
        // In a plain sky every disparity fits, so both eyes confidently settle on an end of any range.
        if (!(at_min || at_max) || std::abs(gradient(eyes.left, x, y)) <= kGradientNoise) return;
        if (at_min) atomic_add(samples->at_min, 1);
        if (at_max) atomic_add(samples->at_max, 1);
    }
};

/// Returns how likely a sample of the grid is to show the subject, going by its place alone.
float centre_weight(Point place) {
    constexpr float kDeviation = 0.2f;
    const float x = (place.x - 0.5f) / kDeviation, y = (place.y - 0.5f) / kDeviation;
    return std::exp(-(x * x + y * y) / 2);
}

Point grid_place(int index) {
    constexpr Size kGrid = DepthMeter::kGrid;
    const int row = index / kGrid.width;
    return {(float(index % kGrid.width) + 0.5f) / kGrid.width, (float(row) + 0.5f) / kGrid.height};
}

/// The subject is the nearer half of what lies about the middle of the picture. `baseline` is that of the samples.
DepthExtent extent_of(const DepthMeter::Samples& samples, float baseline) {
    constexpr double kOutliers = 0.03;  // The share that is left out at each end.
    constexpr float kShareBehindSubject = 0.65f;
    static const std::vector<float> kWeights = [] {
        std::vector<float> weights(DepthMeter::kGrid.area());
        for (int index = 0; index < std::ssize(weights); ++index) weights[index] = centre_weight(grid_place(index));
        return weights;
    }();

    std::vector<Disparity> known;
    std::ranges::copy_if(samples.grid, std::back_inserter(known),
                         [](Disparity value) { return value != kUnknownDisparity; });
    if (known.empty()) return {};
    const auto percentile = [&](double share) {
        const auto at = known.begin() + std::ptrdiff_t(share * double(known.size()));
        std::nth_element(known.begin(), at, known.end());
        return *at;
    };
    const int far = percentile(kOutliers), near = percentile(1 - kOutliers);
    std::array<float, 256> histogram{};
    const auto bin_of = [&](int disparity) {
        return (std::clamp(disparity, far, near) - far) * 255 / std::max(near - far, 1);
    };
    float total = 0;
    for (int index = 0; index < std::ssize(kWeights); ++index) {
        histogram[bin_of(samples.grid[index])] += kWeights[index];
        total += kWeights[index];
    }
    int bin = 0;
    for (float behind = histogram[0]; behind < kShareBehindSubject * total;) behind += histogram.at(++bin);

    // The subject's place is the centroid of what is about as near as it, with a broader weight.
    Point sum;
    float mass = 0;
    for (int index = 0; index < std::ssize(kWeights); ++index) {
        if (bin_of(samples.grid[index]) < bin) continue;
        const float weight = std::sqrt(std::sqrt(kWeights[index]));
        sum = {sum.x + weight * grid_place(index).x, sum.y + weight * grid_place(index).y};
        mass += weight;
    }
    const float unit = kSubpixels * baseline;
    return {float(far) / unit,
            float(near) / unit,
            std::lerp(float(far), float(near), float(bin) / 255) / unit,
            {sum.x / mass, sum.y / mass}};
}

}  // namespace

Deferred<DepthStatistics> DepthMeter::measure(const Device& device, const Frame& frame) {
    const SourceView& left = frame.eye(Side::left);
    const Size fine{ceil_div(left.disparity.width, kOverflowSpacing),
                    ceil_div(left.disparity.height, kOverflowSpacing)};
    for_each_pixel(
        device, {std::max(fine.width, kGrid.width), std::max(fine.height, kGrid.height)},
        SampleDepth{left.disparity, left.confidence, frame.pair(), frame.range, samples_.prepare_cleared(device)});

    // The range overflows at an end that holds one sample in 500, and at least 8.
    const int fewest = std::max(8, int(fine.area()) / 500);
    return samples_.send(device).then([fewest, baseline = frame.baseline()](const std::vector<Samples>& received) {
        const Samples& samples = received.front();
        return DepthStatistics{extent_of(samples, baseline),
                               {samples.at_min >= fewest, samples.at_max >= fewest},
                               float(samples.mismatches) / float(kGrid.area())};
    });
}

DepthExtent SmoothedExtent::update(const Deferred<DepthStatistics>& measurement, double time) {
    constexpr double kSettlingSeconds = 0.6;
    constexpr double kLongestGapSeconds = 2;  // A longer gap is a seek, or a time in which nothing was measured.
    const double elapsed = time - time_.value_or(time);
    if (elapsed <= 0 || elapsed > kLongestGapSeconds) {
        *this = {};
        extent_ = measurement.wait().extent;
    } else {
        Deferred<DepthStatistics>& slot = pending_[frame_ % kReadbackLag];
        if (const std::optional<DepthStatistics> seen = slot.take_if_due(frame_)) {
            const auto share = float(1 - std::exp(-elapsed / kSettlingSeconds));
            for (const auto part : {&DepthExtent::far, &DepthExtent::near, &DepthExtent::subject}) {
                extent_.*part = std::lerp(extent_.*part, seen->extent.*part, share);
            }
        }
        slot = measurement.due_at(frame_ + kReadbackLag);
    }
    ++frame_;
    time_ = time;
    return extent_;
}

}  // namespace midview
