#include "media/read/framing/mount.hpp"

#include <algorithm>
#include <cstdlib>
#include <vector>

namespace midview {
namespace {

using Picture = ImageView<const Rgb>;

/// Three quarters of each side of a mount lie within this many levels of its colour. The rest is lettering and stains.
constexpr int kMostGrain = 20;
constexpr int kSmallestSide = 32;

int level_distance(Rgb a, Rgb b) {
    return std::max({std::abs(a.r - b.r), std::abs(a.g - b.g), std::abs(a.b - b.b)});
}

Rect row_of(Rect rect, int row) {
    return {rect.x, rect.y + row, rect.width, 1};
}

Rect column_of(Rect rect, int column) {
    return {rect.x + column, rect.y, 1, rect.height};
}

std::array<Rect, 4> sides_of(Rect rect) {
    return {row_of(rect, 0), row_of(rect, rect.height - 1), column_of(rect, 0), column_of(rect, rect.width - 1)};
}

template <class Value>
void append_values(Picture line, Value value, std::vector<int>& values) {
    for (int y = 0; y < line.height; ++y) {
        for (int x = 0; x < line.width; ++x) values.push_back(value(line(x, y)));
    }
}

int percentile(std::vector<int> values, int percent) {
    const auto at = values.begin() + std::ssize(values) * percent / 100;
    std::ranges::nth_element(values, at);
    return *at;
}

struct Mount {
    Rgb colour;
    int grain;  ///< It is 0 for a border that a program drew.

    /// Returns the mount that the rectangle's outermost pixels lie on, if they are all of one colour.
    static std::optional<Mount> along(Picture picture, Rect ring) {
        const auto median = [&](std::uint8_t Rgb::*channel) {
            std::vector<int> levels;
            for (const Rect side : sides_of(ring)) append_values(picture.crop(side), std::mem_fn(channel), levels);
            return std::uint8_t(percentile(levels, 50));
        };
        const Rgb middle{median(&Rgb::r), median(&Rgb::g), median(&Rgb::b)};
        const auto distance = [middle](Rgb pixel) { return level_distance(pixel, middle); };
        int grain = 0;
        for (const Rect side : sides_of(ring)) {
            std::vector<int> distances;
            append_values(picture.crop(side), distance, distances);
            grain = std::max(grain, percentile(distances, 75));
        }
        if (grain > kMostGrain) return std::nullopt;
        return Mount{middle, grain};
    }

    /// Returns the share of a line's pixels that differ from the mount, by `margin` levels more than its own do.
    float covered(Picture line, int margin = 0) const {
        const int tolerance = 8 + 3 * grain / 2 + margin;
        int count = 0;
        for (int y = 0; y < line.height; ++y) {
            for (int x = 0; x < line.width; ++x) count += level_distance(line(x, y), colour) > tolerance;
        }
        return float(count) / float(line.size().area());
    }

    /// Trims what a scan's blur and skew leave of the mount along a photograph's sides.
    Rect trimmed(Rect photograph) const {
        return grown(photograph, grain > 0 ? -std::min(photograph.width, photograph.height) / 100 : 0);
    }

    bool is_black() const { return level_distance(colour, {}) <= 18; }
};

/// The lines [first, end).
struct Span {
    int first = 0;
    int end = 0;
};

/// Returns which of `count` rows or columns the photographs take up. Lettering and a card's shadow cover too little of
/// a line, or too few lines in a row, to count. The span then grows over an arched top or a pale sky.
template <class Line>
Span covered_span(const Mount& mount, int count, Line line) {
    constexpr int kClearMargin = 24;
    std::vector<float> shares(count);
    for (int index = 0; index < count; ++index) shares[index] = mount.covered(line(index));
    const float half_of_most = std::ranges::max(shares) / 2;
    Span span{count, 0};
    for (int index = 0, run = 0; index < count; ++index) {
        run = shares[index] > half_of_most ? run + 1 : 0;
        if (run > count / 25) span = {std::min(span.first, index + 1 - run), index + 1};
    }
    if (span.end == 0) return {};
    const auto continues = [&](int index) { return mount.covered(line(index), kClearMargin) > 0.1f; };
    while (span.first > 0 && continues(span.first - 1)) --span.first;
    while (span.end < count && continues(span.end)) ++span.end;
    return span;
}

Rect covered_rows(Picture picture, const Mount& mount, Rect rect) {
    const Span rows = covered_span(mount, rect.height, [&](int row) { return picture.crop(row_of(rect, row)); });
    return {rect.x, rect.y + rows.first, rect.width, rows.end - rows.first};
}

Rect covered_columns(Picture picture, const Mount& mount, Rect rect) {
    const Span span = covered_span(mount, rect.width, [&](int at) { return picture.crop(column_of(rect, at)); });
    return {rect.x + span.first, rect.y, span.end - span.first, rect.height};
}

/// Tells photographs from objects before a plain background: at least three of their sides are straight.
bool has_straight_sides(Picture picture, const Mount& mount, Rect rect) {
    const int skew = std::min(rect.width, rect.height) / 50;
    return std::ranges::count_if(sides_of(grown(rect, -skew)),
                                 [&](Rect side) { return mount.covered(picture.crop(side)) >= 0.65f; }) >= 3;
}

struct Mounted {
    Mount mount;
    Rect photographs;
};

/// Looks for a mount on rings within the region, from the innermost outwards, so that a card's worn edge is passed
/// over.
std::optional<Mounted> find_mount(Picture picture, Rect region) {
    const int side = std::min(region.width, region.height);
    if (side < kSmallestSide) return std::nullopt;
    for (const int percent : {12, 8, 5, 3, 2, 1, 0}) {
        const Rect ring = grown(region, -side * percent / 100);
        const std::optional<Mount> mount = Mount::along(picture, ring);
        if (!mount) continue;
        const Rect rows = covered_rows(picture, *mount, ring);
        if (rows.size().empty()) continue;
        const Rect inside = covered_columns(picture, *mount, rows);
        const bool enclosed = within(grown(ring, -1), inside) == inside;
        if (enclosed && 4 * inside.size().area() >= region.size().area() &&
            has_straight_sides(picture, *mount, inside)) {
            return Mounted{*mount, inside};
        }
    }
    return std::nullopt;
}

/// The first rectangle that is found may be the card itself, on the scanner's background.
std::optional<Mounted> find_innermost_mount(Picture picture) {
    const std::optional<Mounted> outer = find_mount(picture, whole(picture.size()));
    return outer ? find_mount(picture, outer->photographs).value_or(*outer) : outer;
}

/// Returns the columns of mount between the two photographs. If they touch, the span is empty and at their middle.
Span find_gap(Picture picture, const Mounted& found) {
    const Rect both = found.photographs;
    const auto is_mount = [&](int column) { return found.mount.covered(picture.crop(column_of(both, column))) < 0.3f; };
    const int middle = both.width / 2, leeway = both.width / 50;
    for (int step = 0; step <= 2 * leeway; ++step) {
        Span gap{middle + (step % 2 ? -(step + 1) / 2 : step / 2)};
        if (!is_mount(gap.end = gap.first)) continue;
        while (gap.first > both.width / 4 && is_mount(gap.first - 1)) --gap.first;
        while (gap.end < both.width * 3 / 4 && is_mount(gap.end)) ++gap.end;
        if (std::abs(gap.first + gap.end - both.width) <= 2 * leeway + 1) return gap;
    }
    return {middle, both.width - middle};
}

}  // namespace

std::optional<std::array<Rect, 2>> find_mounted_pair(Picture card) {
    const std::optional<Mounted> found = find_innermost_mount(card);
    if (!found) return std::nullopt;
    const Rect both = found->photographs;
    const Span gap = find_gap(card, *found);
    const bool centred_alike = std::abs(gap.end - card.width / 2) <= card.width / 100;
    if (found->mount.is_black() && centred_alike) return std::nullopt;

    // Both get the same rows, so that the crop moves neither photograph against the other.
    const Rect left = covered_rows(card, found->mount, {both.x, both.y, gap.first, both.height});
    const Rect right = covered_rows(card, found->mount, {both.x + gap.end, both.y, both.width - gap.end, both.height});
    const int top = std::max(left.y, right.y);
    const int height = std::min(left.y + left.height, right.y + right.height) - top;
    if (2 * height < both.height) return std::nullopt;
    return std::array{found->mount.trimmed({left.x, top, left.width, height}),
                      found->mount.trimmed({right.x, top, right.width, height})};
}

std::optional<Rect> find_mounted_photograph(Picture slide) {
    const std::optional<Mounted> found = find_innermost_mount(slide);
    if (!found || found->mount.is_black()) return std::nullopt;
    return found->mount.trimmed(found->photographs);
}

}  // namespace midview
