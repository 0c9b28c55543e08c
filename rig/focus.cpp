#include "rig/focus.hpp"

#include <algorithm>
#include <cmath>

namespace midview {
namespace {

constexpr std::size_t kMostPatches = 200;
constexpr std::size_t kEnoughPatches = 50;
constexpr std::size_t kFewestPatches = 10;
/// The steps between which wear is measured. The first step alone leaves too much noise and aliasing.
constexpr int kEarly = 1;
constexpr int kLate = 5;
constexpr int kLongestLead = BlurSeries::kSteps - 1 - kLate;
/// In cells. A wider blur is measured again with larger ones.
constexpr float kWidestSigma = 1.6f;
constexpr int kLargestCell = 16;

/// A patch's slopes without the noise's part, which would pass for sharpness.
class Wear {
public:
    explicit Wear(const BlurSeries& series) {
        // White noise of unit variance adds 36 to the grain. After n steps it keeps the share `kept` of its variance
        // along each axis, and a central difference has 2 (1 - correlation two cells apart) times that variance.
        const double noise = double(series.grain) / 36;
        double kept = 1;
        for (int step = 0; step < BlurSeries::kSteps; ++step) {
            const int n = step + 1;
            for (int k : {2 * n - 1, 2 * n}) kept *= 1 - 0.5 / k;
            const double correlation = double(n * (2 * n - 1)) / ((n + 1) * (2 * n + 1));
            slopes_[step] = double(series.slopes[step]) - noise * kept * kept * 4 * (1 - correlation);
        }
        usable_ = 2 * slopes_[kEarly] > double(series.slopes[kEarly]) && slopes_.back() > 0;
    }

    /// Whether there is more detail than noise.
    bool usable() const { return usable_; }
    /// The share of its slopes that outlasts the measured steps, once the patch has had `lead` more.
    double left_after(int lead) const { return slopes_[kLate + lead] / slopes_[kEarly + lead]; }

private:
    std::array<double, BlurSeries::kSteps> slopes_{};
    bool usable_ = false;
};

/// How many steps the sharp patch needs until it wears as slowly as the soft one.
double lead_of(const Wear& sharp, const Wear& soft) {
    // For an edge, a corner or a spot, the odds of what is left grow evenly with the steps.
    const auto odds = [](double left) { return left / std::max(1 - left, 1e-6); };
    const double wanted = odds(soft.left_after(0));
    for (int lead = 0; lead < kLongestLead; ++lead) {
        const double before = odds(sharp.left_after(lead));
        const double after = odds(sharp.left_after(lead + 1));
        if (after > wanted) return lead + (wanted - before) / (after - before);
    }
    return kLongestLead;
}

/// In cells. The median ignores false matches, and patches with a depth edge that the eyes see differently.
std::optional<float> median_sigma(std::span<const BlurSeries> series) {
    std::vector<double> leads;
    for (std::size_t i = 0; i < series.size(); i += 2) {
        const Wear left(series[i]);
        const Wear right(series[i + 1]);
        if (!left.usable() || !right.usable()) continue;
        leads.push_back(left.left_after(0) <= right.left_after(0) ? lead_of(left, right) : -lead_of(right, left));
    }
    if (leads.size() < kFewestPatches || 2 * leads.size() < series.size() / 2) return std::nullopt;
    std::sort(leads.begin(), leads.end());
    const double variance =
        (leads[leads.size() / 2] + leads[(leads.size() - 1) / 2]) / 2 * BlurSeries::kVariancePerStep;
    return float(std::copysign(std::sqrt(std::abs(variance)), variance));
}

/// From all through the list, and so from all over the picture.
std::vector<Match> some_of(std::span<const EyeMatch> all) {
    std::vector<Match> some(std::min(all.size(), kMostPatches));
    for (std::size_t i = 0; i < some.size(); ++i) some[i] = all[i * all.size() / some.size()].points;
    return some;
}

}  // namespace

/// Corners that one eye has blurred away are matched on smaller thumbnails, where the eyes look alike again.
std::vector<Match> FocusGauge::find_matches(const Device& device, const StereoPair& eyes) {
    std::vector<Match> matches;
    for (int factor = thumbnail_factor(eyes.size()); factor <= kMaxThumbnailFactor; factor *= 2) {
        matcher_.start(device, eyes, factor);
        const EyeMatches found = matcher_.collect();
        if (found.convincing() && found.all.size() > matches.size()) matches = some_of(found.all);
        if (matches.size() >= kEnoughPatches) break;
    }
    return matches;
}

std::optional<float> FocusGauge::measure(const Device& device, const StereoPair& eyes) {
    const std::vector<Match> matches = find_matches(device, eyes);
    if (matches.empty()) return std::nullopt;
    for (int cell = ceil_div(thumbnail_factor(eyes.size()), 4); cell <= kLargestCell; cell *= 2) {
        const std::optional<float> sigma = median_sigma(blur_patches(device, eyes, matches, cell));
        if (sigma && std::abs(*sigma) <= kWidestSigma) return *sigma * float(cell);
    }
    return std::nullopt;
}

float harmless_focus_mismatch(Size frame) {
    return std::max(0.7f, 0.175f * float(thumbnail_factor(frame)));
}

}  // namespace midview
