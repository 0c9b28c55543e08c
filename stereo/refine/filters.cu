#include "stereo/refine/filters.hpp"

#include <algorithm>

#include "core/for_each_pixel.hpp"

namespace midview {
namespace {

MIDVIEW_HD int least(int a, int b, int c) {
    return std::min(std::min(a, b), c);
}

MIDVIEW_HD int most(int a, int b, int c) {
    return std::max(std::max(a, b), c);
}

MIDVIEW_HD int middle(int a, int b, int c) {
    return std::max(std::min(a, b), std::min(std::max(a, b), c));
}

/// Takes several rows a call, so that each sorted triple serves three windows.
struct Median3x3 {
    static constexpr int kRows = 4;

    ImageView<const Disparity> map;
    ImageView<Disparity> filtered;

    MIDVIEW_HD void operator()(int x, int band) const {
        const int west = std::max(x - 1, 0);
        const int east = std::min(x + 1, map.width - 1);
        int low[kRows + 2];
        int mid[kRows + 2];
        int high[kRows + 2];
        MIDVIEW_UNROLL
        for (int n = 0; n < kRows + 2; ++n) {
            const Disparity* row = map.row(clamp_index(band * kRows + n - 1, map.height));
            low[n] = least(row[west], row[x], row[east]);
            mid[n] = middle(row[west], row[x], row[east]);
            high[n] = most(row[west], row[x], row[east]);
        }
        MIDVIEW_UNROLL
        for (int n = 0; n < kRows; ++n) {
            if (band * kRows + n >= map.height) break;
            filtered(x, band * kRows + n) =
                Disparity(middle(most(low[n], low[n + 1], low[n + 2]), middle(mid[n], mid[n + 1], mid[n + 2]),
                                 least(high[n], high[n + 1], high[n + 2])));
        }
    }
};

struct CrossCheck {
    Side side;
    ImageView<const Disparity> own;
    ImageView<const Disparity> other;
    int tolerance;
    ImageView<Disparity> checked;

    MIDVIEW_HD void operator()(int x, int y) const {
        const Disparity disparity = own(x, y);
        const int other_x = other_column(side, x, disparity);
        const bool confirmed = other.contains(other_x, y) && std::abs(other(other_x, y) - disparity) <= tolerance;
        checked(x, y) = confirmed ? disparity : kUnknownDisparity;
    }
};

}  // namespace

void median_3x3(const Device& device, ImageView<const Disparity> map, ImageView<Disparity> filtered) {
    for_each_pixel(device, {map.width, ceil_div(map.height, Median3x3::kRows)}, Median3x3{map, filtered});
}

void cross_check(const Device& device, Side side, ImageView<const Disparity> own, ImageView<const Disparity> other,
                 int tolerance, ImageView<Disparity> checked) {
    for_each_pixel(device, own.size(), CrossCheck{side, own, other, tolerance, checked});
}

}  // namespace midview
