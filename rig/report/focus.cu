#include "rig/report/focus.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "core/for_each_team.hpp"
#include "core/portable.hpp"

namespace midview {
namespace {

constexpr int kSide = FocusMeter::kSide;
/// This radius leaves three σ of the last step between the window and the patch's edge.
constexpr int kWindowRadius = 15;
constexpr int kLevelScale = 256;

/// One team blurs a patch, which stays in shared memory through all steps. Its lanes share out the columns.
struct BlurPatch {
    StereoPair eyes;
    const Match* matches;
    int cell;
    BlurSeries* series;

    using Levels = std::uint16_t[kSide][kSide];

    struct Shared {
        Levels levels;
        Levels along_rows;
    };

    /// Calls `visit(x, y)` for each cell that is at least `margin` from the patch's edge, and waits for the team.
    template <class Visit>
    MIDVIEW_HD static void for_each_cell(Team team, int margin, Visit visit) {
        for (int y = margin; y < kSide - margin; ++y) {
            for (int x = margin + team.lane(); x < kSide - margin; x += Team::kSize) visit(x, y);
        }
        team.sync();
    }

    /// Adds up `value` under a tent window, so that a fraction of a pixel of disparity changes little.
    template <class Value>
    MIDVIEW_HD static void add_windowed(Team team, std::int64_t& total, Value value) {
        const auto tent = [](int at) { return 2 * kWindowRadius - std::abs(2 * at + 1 - kSide); };
        std::int64_t sum = 0;
        for_each_cell(team, kSide / 2 - kWindowRadius, [&](int x, int y) { sum += value(x, y) * (tent(x) * tent(y)); });
        atomic_add(total, sum);
    }

    MIDVIEW_HD static std::int64_t squared(std::int64_t value) { return value * value; }

    MIDVIEW_HD void cut_out(Team team, ImageView<const Rgba> eye, Point centre, Levels& levels) const {
        const int left = int(ceilf(centre.x)) - kSide / 2 * cell;
        const int top = int(ceilf(centre.y)) - kSide / 2 * cell;
        for_each_cell(team, 0, [&](int x, int y) {
            int sum = 0;
            for (int dy = 0; dy < cell; ++dy) {
                for (int dx = 0; dx < cell; ++dx) sum += luma(eye.clamped(left + x * cell + dx, top + y * cell + dy));
            }
            levels[y][x] = std::uint16_t(kLevelScale * sum / (cell * cell));
        });
    }

    /// Blurs the patch by one step, except for its two outermost rings of cells.
    MIDVIEW_HD static void blur(Team team, Levels& levels, Levels& along_rows) {
        const auto mean = [](int before, int own, int after) {
            return std::uint16_t((before + 2 * own + after + 2) / 4);
        };
        for_each_cell(team, 1,
                      [&](int x, int y) { along_rows[y][x] = mean(levels[y][x - 1], levels[y][x], levels[y][x + 1]); });
        for_each_cell(team, 2, [&](int x, int y) {
            levels[y][x] = mean(along_rows[y - 1][x], along_rows[y][x], along_rows[y + 1][x]);
        });
    }

    MIDVIEW_HD void operator()(Team team, int index, Shared& shared) const {
        Levels& levels = shared.levels;
        const Match match = matches[index / 2];
        const bool left = index % 2 == 0;
        cut_out(team, left ? eyes.left : eyes.right, left ? match.first : match.second, levels);
        add_windowed(team, series[index].noise_energy, [&](int x, int y) {
            const auto bend = [&](int row) { return levels[row][x - 1] - 2 * levels[row][x] + levels[row][x + 1]; };
            return squared(bend(y - 1) - 2 * bend(y) + bend(y + 1));
        });
        for (std::int64_t& gradient_energy : series[index].gradient_energy) {
            blur(team, levels, shared.along_rows);
            add_windowed(team, gradient_energy, [&](int x, int y) {
                return squared(levels[y][x + 1] - levels[y][x - 1]) + squared(levels[y + 1][x] - levels[y - 1][x]);
            });
        }
    }
};

constexpr std::size_t kMostPatches = 200;
constexpr std::size_t kEnoughPatches = 50;
constexpr std::size_t kFewestPatches = 10;
/// The decay is measured between these steps. The first step alone leaves too much noise and aliasing.
constexpr int kEarly = 1;
constexpr int kLate = 5;
constexpr int kMostExtraSteps = BlurSeries::kSteps - 1 - kLate;
/// A blur wider than this many cells is measured again with larger cells.
constexpr float kWidestSigma = 1.6f;
constexpr int kLargestCell = 16;

/// A patch's gradient energy at each step, less the part of the noise, which would pass for sharpness.
class GradientDecay {
public:
    explicit GradientDecay(const BlurSeries& series) {
        // White noise of unit variance adds 36 to the noise_energy. After n steps it keeps the share `kept` of its
        // variance along each axis, and a central difference has 2 (1 - correlation two cells apart) times that
        // variance.
        const double noise = double(series.noise_energy) / 36;
        double kept = 1;
        for (int step = 0; step < BlurSeries::kSteps; ++step) {
            const int n = step + 1;
            for (int k : {2 * n - 1, 2 * n}) kept *= 1 - 0.5 / k;
            const double correlation = double(n * (2 * n - 1)) / ((n + 1) * (2 * n + 1));
            energy_[step] = double(series.gradient_energy[step]) - noise * kept * kept * 4 * (1 - correlation);
        }
        usable_ = 2 * energy_[kEarly] > double(series.gradient_energy[kEarly]) && energy_.back() > 0;
    }

    /// Returns whether the patch has more texture than noise.
    bool usable() const { return usable_; }
    /// Returns the share of the energy that survives the measured steps, after `extra` steps in advance.
    double remaining_after(int extra) const { return energy_[kLate + extra] / energy_[kEarly + extra]; }

private:
    std::array<double, BlurSeries::kSteps> energy_{};
    bool usable_ = false;
};

/// Returns how many steps the sharp patch needs until its energy decays as slowly as the soft one's.
double extra_steps(const GradientDecay& sharp, const GradientDecay& soft) {
    // For an edge, a corner or a spot, the odds of the surviving share grow linearly with the steps.
    const auto odds = [](double left) { return left / std::max(1 - left, 1e-6); };
    const double wanted = odds(soft.remaining_after(0));
    for (int extra = 0; extra < kMostExtraSteps; ++extra) {
        const double before = odds(sharp.remaining_after(extra));
        const double after = odds(sharp.remaining_after(extra + 1));
        if (after > wanted) return extra + (wanted - before) / (after - before);
    }
    return kMostExtraSteps;
}

/// Returns σ in cells. The median ignores false matches, and patches with a depth edge that the eyes see differently.
std::optional<float> median_sigma(std::span<const BlurSeries> series) {
    std::vector<double> steps;
    for (std::size_t i = 0; i < series.size(); i += 2) {
        const GradientDecay left(series[i]);
        const GradientDecay right(series[i + 1]);
        if (!left.usable() || !right.usable()) continue;
        steps.push_back(left.remaining_after(0) <= right.remaining_after(0) ? extra_steps(left, right)
                                                                            : -extra_steps(right, left));
    }
    if (steps.size() < kFewestPatches || 2 * steps.size() < series.size() / 2) return std::nullopt;
    std::sort(steps.begin(), steps.end());
    const double variance =
        (steps[steps.size() / 2] + steps[(steps.size() - 1) / 2]) / 2 * BlurSeries::kVariancePerStep;
    return float(std::copysign(std::sqrt(std::abs(variance)), variance));
}

/// Picks matches evenly through the list, and so from all over the picture.
std::vector<Match> some_of(std::span<const EyeMatch> all) {
    std::vector<Match> some(std::min(all.size(), kMostPatches));
    for (std::size_t i = 0; i < some.size(); ++i) some[i] = all[i * all.size() / some.size()].points;
    return some;
}

}  // namespace

std::vector<BlurSeries> FocusMeter::blur_patches(const Device& device, const StereoPair& eyes,
                                                 std::span<const Match> matches, int cell) {
    const int count = int(matches.size());
    device.copy_bytes(matches_.resize(device, {count, 1}).data, matches.data(), matches.size_bytes());
    for_each_team(device, 2 * count,
                  BlurPatch{eyes, matches_.data(), cell, series_.prepare_cleared(device, 2 * count)});
    return series_.send(device).wait();
}

/// Tries ever smaller thumbnails, on which a blurred eye looks like the sharp one again, until enough corners match.
std::vector<Match> FocusMeter::find_matches(const Device& device, Frame& eyes) {
    std::vector<Match> matches;
    for (int factor = thumbnail_factor(eyes.size); factor <= PyramidBuilder::kLargestTentFactor; factor *= 2) {
        const EyeMatches found = matcher_.match(device, eyes, factor).wait();
        if (found.convincing() && found.all.size() > matches.size()) matches = some_of(found.all);
        if (matches.size() >= kEnoughPatches) break;
    }
    return matches;
}

std::optional<float> FocusMeter::measure(const Device& device, Frame eyes) {
    const std::vector<Match> matches = find_matches(device, eyes);
    if (matches.empty()) return std::nullopt;
    for (int cell = ceil_div(thumbnail_factor(eyes.size), 4); cell <= kLargestCell; cell *= 2) {
        const std::optional<float> sigma = median_sigma(blur_patches(device, eyes.pair(), matches, cell));
        if (sigma && std::abs(*sigma) <= kWidestSigma) return *sigma * float(cell);
    }
    return std::nullopt;
}

float harmless_focus_mismatch(Size frame) {
    return std::max(0.7f, 0.175f * float(thumbnail_factor(frame)));
}

}  // namespace midview
