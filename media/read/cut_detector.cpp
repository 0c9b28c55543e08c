#include "media/read/cut_detector.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace midview {
namespace {

constexpr Size kThumbnail = {24, 16};
constexpr int kSamplesPerCellSide = 8;

// A cut both changes the thumbnail and decorrelates it. Fast motion, fades and flashes change it too, but keep its
// broad pattern.
constexpr double kMinMeanChange = 12;
constexpr double kMaxCorrelation = 0.55;

// A flat passage has one picture in both eyes. It starts or ends where the eyes' mismatch changes by a large factor, to
// or from a value that no compression noise reaches.
constexpr double kMinMismatchFactor = 4;
constexpr double kMinStereoMismatch = 0.04;

struct Comparison {
    double mean_difference;
    double contrast;     ///< The geometric mean of the two standard deviations.
    double correlation;  ///< The normalised cross-correlation, or 0 if a thumbnail is plain.
};

Comparison compare(const Image<Grey>& first, const Image<Grey>& second) {
    const double count = double(kThumbnail.area());
    double sum_a = 0, sum_b = 0, sum_aa = 0, sum_bb = 0, sum_ab = 0, change = 0;
    for (std::size_t index = 0; index < kThumbnail.area(); ++index) {
        const double a = first.data()[index], b = second.data()[index];
        sum_a += a, sum_b += b, sum_aa += a * a, sum_bb += b * b, sum_ab += a * b;
        change += std::abs(a - b);
    }
    const double spread = std::sqrt((count * sum_aa - sum_a * sum_a) * (count * sum_bb - sum_b * sum_b));
    return {change / count, std::sqrt(spread) / count, spread > 0 ? (count * sum_ab - sum_a * sum_b) / spread : 0};
}

/// Returns the eyes' mean difference as a share of their contrast, which a fade hardly changes.
double mismatch(const Image<Grey>& left, const Image<Grey>& right) {
    constexpr double kNoiseContrast = 10;
    const Comparison eyes = compare(left, right);
    return eyes.mean_difference / std::max(eyes.contrast, kNoiseContrast);
}

}  // namespace

bool CutDetector::is_cut(const DecodedFrame& frame) {
    std::swap(left_, previous_left_);
    thumbnailer_.shrink(frame.left, kSamplesPerCellSide, left_.resize(Memory::host, kThumbnail));
    thumbnailer_.shrink(frame.right, kSamplesPerCellSide, right_.resize(Memory::host, kThumbnail));
    const double now = mismatch(left_, right_), before = std::exchange(previous_mismatch_, now);
    if (std::exchange(previous_size_, frame.size) != frame.size) return true;

    const auto [lower, higher] = std::minmax(now, before);
    if (higher > kMinStereoMismatch && higher > kMinMismatchFactor * lower) return true;
    const Comparison change = compare(left_, previous_left_);
    return change.mean_difference > kMinMeanChange && change.correlation <= kMaxCorrelation;
}

}  // namespace midview
