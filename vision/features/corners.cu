#include "vision/features/corners.hpp"

#include <algorithm>
#include <cmath>

#include "core/for_each_team.hpp"

namespace midview {
namespace {

constexpr int kWindowRadius = 2;
constexpr int kWindowSide = 2 * kWindowRadius + 1;
/// Keeps the window off the outermost pixels, which have no gradient.
constexpr int kMargin = kWindowRadius + 1;
/// The strength of a slope of one grey level a pixel.
constexpr int kStrengthScale = kSobelGain * kWindowSide * 8;
constexpr int kLargestRadius = 100;

/// The root of the structure tensor's smaller eigenvalue. `strength` leaves out the margin.
struct ShiTomasi {
    ImageView<const Gradient> gradients;
    ImageView<std::uint16_t> strength;

    MIDVIEW_HD void operator()(int x, int y) const {
        int xx = 0;
        int xy = 0;
        int yy = 0;
        for (int dy = -kWindowRadius; dy <= kWindowRadius; ++dy) {
            for (int dx = -kWindowRadius; dx <= kWindowRadius; ++dx) {
                const Gradient& g = gradients(x + kMargin + dx, y + kMargin + dy);
                xx += g.x * g.x;
                xy += g.x * g.y;
                yy += g.y * g.y;
            }
        }
        const float spread = sqrtf(float(xx - yy) * float(xx - yy) + 4 * float(xy) * float(xy));
        const float smaller = fabsf(float(xx + yy) - spread) / 2;
        strength(x, y) = std::uint16_t(int(sqrtf(smaller) * (float(kStrengthScale) / (kSobelGain * kWindowSide))));
    }
};

/// Where between its neighbours a parabola through three strengths peaks.
MIDVIEW_HD float peak_offset(int before, int peak, int after) {
    const int bend = 2 * peak - before - after;
    return bend > 0 ? float(after - before) / float(2 * bend) : 0;
}

/// A team a cell. Cells are so small that only their strongest pixel can be a corner, which leaves one slot to a cell
/// and one neighbourhood to search.
struct SuppressNonMaxima {
    ImageView<const std::uint16_t> strength;
    CornerSettings settings;
    int columns;
    Slots<Point> corners;

    struct Peak {
        int x, y, strength, mean;
    };

    /// Of equal pixels the last in reading order wins, so that overlapping squares agree.
    MIDVIEW_HD Peak peak_of_square(Team team, int left, int top, int side) const {
        const int width = std::min(left + side, strength.width) - std::max(left, 0);
        const int height = std::min(top + side, strength.height) - std::max(top, 0);
        const Rect part{std::max(left, 0), std::max(top, 0), width, height};
        unsigned best = 0;
        int sum = 0;
        for (int y = 0; y < height; ++y) {
            for (int x = team.lane(); x < width; x += Team::kSize) {
                const unsigned value = strength(part.x + x, part.y + y);
                best = std::max(best, value << 16 | y << 8 | x);
                sum += int(value);
            }
        }
        best = team.max(best);
        return {part.x + int(best & 255), part.y + int(best >> 8 & 255), int(best >> 16),
                team.sum(sum) / (width * height)};
    }

    MIDVIEW_HD bool is_corner(Team team, Peak peak) const {
        if (float(peak.strength) < settings.noise_floor * kStrengthScale) return false;
        if (!strength.contains(peak.x - 1, peak.y - 1) || !strength.contains(peak.x + 1, peak.y + 1)) return false;
        const int radius = settings.radius;
        const Peak around = peak_of_square(team, peak.x - radius, peak.y - radius, 2 * radius + 1);
        return around.x == peak.x && around.y == peak.y &&
               float(peak.strength) >= settings.distinctness * float(around.mean);
    }

    MIDVIEW_HD void operator()(Team team, int cell) const {
        const int side = settings.radius + 1;
        const Peak peak = peak_of_square(team, cell % columns * side, cell / columns * side, side);
        const bool found = is_corner(team, peak);
        if (!team.leads()) return;
        if (!found) return corners.drop(cell);
        const auto at = [&](int dx, int dy) -> int { return strength(peak.x + dx, peak.y + dy); };
        corners.keep(cell, {float(peak.x + kMargin) + peak_offset(at(-1, 0), peak.strength, at(1, 0)),
                            float(peak.y + kMargin) + peak_offset(at(0, -1), peak.strength, at(0, 1))});
    }
};

}  // namespace

int corner_radius_for(Size size, int count) {
    return std::max(2, int(std::sqrt(double(size.area()) / count) / 2));
}

ListView<const Point> CornerDetector::detect(const Device& device, ImageView<const Gradient> gradients,
                                             const CornerSettings& settings) {
    const Size size{std::max(0, gradients.width - 2 * kMargin), std::max(0, gradients.height - 2 * kMargin)};
    for_each_pixel(device, size, ShiTomasi{gradients, strength_.resize(device, size)});

    CornerSettings bounded = settings;
    bounded.radius = std::clamp(settings.radius, 1, kLargestRadius);
    const int columns = ceil_div(size.width, bounded.radius + 1);
    const int cells = columns * ceil_div(size.height, bounded.radius + 1);
    for_each_team(device, cells, SuppressNonMaxima{strength_, bounded, columns, corners_.slots(device, cells)});
    return corners_.compact(device);
}

}  // namespace midview
