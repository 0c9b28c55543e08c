#include "rig/bars.hpp"

#include <algorithm>
#include <utility>

namespace midview {
namespace {

/// Video's black is 16 when a file is mistaken for full range.
constexpr int kLightestBlack = 18;
constexpr int kBlackNoise = 2;
/// Scaling smears a bar's edge over this many lines.
constexpr int kEdgeWidth = 2;
constexpr int kLitPercentAtEdge = 25;
constexpr int kStepAtEdge = 10;
/// Upright video in a wide frame leaves a little under a third.
constexpr int kLeastContentPercent = 25;
constexpr int kFramesToGrow = 10;

/// The black lines at one end.
struct Run {
    int length = 0;
    bool straight = false;  ///< Whether the picture starts along much of the next line at once.
};

template <class Iterator>
Run black_run(Iterator begin, Iterator end) {
    const int black = begin->mean;
    if (black > kLightestBlack || begin->peak > black + 4 * kBlackNoise) return {};
    const Iterator edge = std::find_if(
        begin, end, [&](LineLight line) { return line.mean > black + kBlackNoise || line.peak > kBrightestInBar; });
    if (edge - begin <= kEdgeWidth) return {};
    if (end - edge <= kEdgeWidth) return {int(edge - begin), false};
    const LineLight inside = edge[kEdgeWidth];
    return {int(edge - begin), inside.lit_percent >= kLitPercentAtEdge || inside.mean >= black + kStepAtEdge};
}

/// Where the picture is dark at its edge, a bar is as wide as the opposite one, or as it was.
int bar_width(Run run, Run opposite, int before) {
    if (run.straight) return run.length;
    return std::min(run.length, std::max(before, opposite.straight ? opposite.length : 0));
}

void find_opposite_bars(std::span<const LineLight> lines, int& first, int& last) {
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

Bars BarFinder::seen() const {
    const std::span<const LineLight> lines = lines_.receive();
    Bars found = bars_;
    find_opposite_bars(lines.first(size_.height), found.top, found.bottom);
    find_opposite_bars(lines.subspan(size_.height), found.left, found.right);
    return found;
}

void BarFinder::collect_first() {
    bars_ = last_seen_ = seen();
    seen_since_ = 0;
}

void BarFinder::collect_next(std::int64_t frame) {
    const Bars now = seen();
    if (std::exchange(last_seen_, now) != now) seen_since_ = frame;
    if (frame - seen_since_ >= kFramesToGrow) bars_ = now;
    bars_ = {std::min(bars_.top, now.top), std::min(bars_.bottom, now.bottom), std::min(bars_.left, now.left),
             std::min(bars_.right, now.right)};
}

}  // namespace midview
