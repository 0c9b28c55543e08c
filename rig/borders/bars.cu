#include "rig/borders/bars.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "core/for_each_team.hpp"

namespace midview {
namespace {

constexpr int kSamples = 128;
/// The brightest that a bar's pixel may be, which allows for a codec's ringing along the bar's edge.
constexpr int kBrightestInBar = 32;

/// One team measures a row or column, and its lanes share out the samples.
struct MeasureLines {
    StereoPair eyes;
    LineBrightness* lines;

    MIDVIEW_HD static int brightness(Rgba pixel) { return std::max(pixel.r, std::max(pixel.g, pixel.b)); }

    MIDVIEW_HD void operator()(Team team, int line) const {
        const auto [width, height] = eyes.size();
        const bool is_row = line < height;
        unsigned peak = 0;
        int sum = 0;
        int lit = 0;
        for (int i = team.lane(); i < kSamples; i += Team::kSize) {
            const int along = (2 * i + 1) * (is_row ? width : height) / (2 * kSamples);
            const int x = is_row ? along : line - height;
            const int y = is_row ? line : along;
            const int level = std::max(brightness(eyes.left(x, y)), brightness(eyes.right(x, y)));
            peak = std::max(peak, unsigned(level));
            sum += level;
            lit += level > kBrightestInBar;
        }
        const LineBrightness light{std::uint8_t(team.sum(sum) / kSamples), std::uint8_t(team.max(peak)),
                                   std::uint8_t(100 * team.sum(lit) / kSamples)};
        if (team.leads()) lines[line] = light;
    }
};

/// Black reads as 16 when limited-range video is mistaken for full range.
constexpr int kLightestBlack = 18;
constexpr int kBlackNoise = 2;
/// Scaling smears a bar's edge over this many lines.
constexpr int kEdgeWidth = 2;
constexpr int kLitPercentAtEdge = 25;
constexpr int kStepAtEdge = 10;
/// Upright video in a wide frame covers a little under a third of the width.
constexpr int kLeastContentPercent = 25;
constexpr int kFramesToGrow = 10;

/// The run of black lines at one side of the picture.
struct Run {
    int length = 0;
    bool straight = false;  ///< Whether the picture starts along much of the next line at once.
};

template <class Iterator>
Run black_run(Iterator begin, Iterator end) {
    const int black = begin->mean;
    if (black > kLightestBlack || begin->peak > black + 4 * kBlackNoise) return {};
    const Iterator edge = std::find_if(begin, end, [&](LineBrightness line) {
        return line.mean > black + kBlackNoise || line.peak > kBrightestInBar;
    });
    if (edge - begin <= kEdgeWidth) return {};
    if (end - edge <= kEdgeWidth) return {int(edge - begin), false};
    const LineBrightness inside = edge[kEdgeWidth];
    return {int(edge - begin), inside.lit_percent >= kLitPercentAtEdge || inside.mean >= black + kStepAtEdge};
}

/// Returns a bar's width. Where the picture is dark at its edge, the bar keeps its width or takes the opposite bar's.
int bar_width(Run run, Run opposite, int before) {
    if (run.straight) return run.length;
    return std::min(run.length, std::max(before, opposite.straight ? opposite.length : 0));
}

void find_opposite_bars(std::span<const LineBrightness> lines, int& first, int& last) {
    const Run leading = black_run(lines.begin(), lines.end());
    const Run trailing = black_run(lines.rbegin(), lines.rend());
    const int new_first = bar_width(leading, trailing, first);
    const int new_last = bar_width(trailing, leading, last);
    const int size = int(lines.size());
    const bool plausible = 100 * (size - new_first - new_last) >= kLeastContentPercent * size;
    first = plausible ? new_first : std::min(first, leading.length);
    last = plausible ? new_last : std::min(last, trailing.length);
}

}  // namespace

Deferred<LineProfile> measure_lines(const Device& device, const StereoPair& eyes, Readback<LineBrightness>& readback) {
    const auto [width, height] = eyes.size();
    for_each_team(device, height + width, MeasureLines{eyes, readback.prepare(device, height + width)});
    return readback.send(device).then([rows = height](std::vector<LineBrightness> lines) {
        return LineProfile{std::move(lines), rows};
    });
}

void BarTracker::add(const LineProfile& profile, std::int64_t frame) {
    const std::span lines = profile.lines;
    Bars now = bars_;
    find_opposite_bars(lines.first(profile.rows), now.top, now.bottom);
    find_opposite_bars(lines.subspan(profile.rows), now.left, now.right);
    if (std::exchange(last_seen_, now) != now) seen_since_ = frame;
    if (frame == 0 || frame - seen_since_ >= kFramesToGrow) bars_ = now;
    bars_ = {std::min(bars_.top, now.top), std::min(bars_.bottom, now.bottom), std::min(bars_.left, now.left),
             std::min(bars_.right, now.right)};
}

}  // namespace midview
