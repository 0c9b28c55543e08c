// The median filters of disparity maps: a plain 3x3 median, and a median weighted by colour.
#include <algorithm>

#include "core/for_each_pixel.hpp"
#include "stereo/refine/filters.hpp"
#include "vision/imgproc/weighted_median.hpp"

namespace midview {
namespace {

template <class T>
MIDVIEW_HD T min3(T a, T b, T c) {
    return std::min(std::min(a, b), c);
}

template <class T>
MIDVIEW_HD T max3(T a, T b, T c) {
    return std::max(std::max(a, b), c);
}

template <class T>
MIDVIEW_HD T median3(T a, T b, T c) {
    return std::max(std::min(a, b), std::min(std::max(a, b), c));
}

/// One call filters kRows rows of a column, so that each sorted triple serves up to three windows.
struct Median3x3 {
    static constexpr int kRows = 4;

    ImageView<const Disparity> map;
    ImageView<Disparity> filtered;
    int column_step = 1;

    MIDVIEW_HD void operator()(int column, int band) const {
        const int x = column * column_step;
        const int west = std::max(x - 1, 0);
        const int east = std::min(x + 1, map.width - 1);
        int low[kRows + 2];
        int mid[kRows + 2];
        int high[kRows + 2];
        MIDVIEW_UNROLL
        for (int n = 0; n < kRows + 2; ++n) {
            const Disparity* row = map.row(clamp_index(band * kRows + n - 1, map.height));
            low[n] = min3<int>(row[west], row[x], row[east]);
            mid[n] = median3<int>(row[west], row[x], row[east]);
            high[n] = max3<int>(row[west], row[x], row[east]);
        }
        MIDVIEW_UNROLL
        for (int n = 0; n < kRows; ++n) {
            if (band * kRows + n >= map.height) break;
            filtered(x, band * kRows + n) =
                Disparity(median3(max3(low[n], low[n + 1], low[n + 2]), median3(mid[n], mid[n + 1], mid[n + 2]),
                                  min3(high[n], high[n + 1], high[n + 2])));
        }
    }
};

/// The CPU's form for all columns but the first and the last. It clamps no column and keeps to 16 bits, so it
/// vectorises.
struct Median3x3OfInterior {
    ImageView<const Disparity> map;
    ImageView<Disparity> filtered;

    MIDVIEW_HD void operator()(int column, int y) const {
        Disparity low[3], mid[3], high[3];
        for (int n = 0; n < 3; ++n) {
            const Disparity* row = map.row(clamp_index(y + n - 1, map.height)) + column;
            low[n] = min3(row[0], row[1], row[2]);
            mid[n] = median3(row[0], row[1], row[2]);
            high[n] = max3(row[0], row[1], row[2]);
        }
        filtered(column + 1, y) =
            median3(max3(low[0], low[1], low[2]), median3(mid[0], mid[1], mid[2]), min3(high[0], high[1], high[2]));
    }
};

struct EdgeAwareMedian {
    static constexpr int kRadius = 2;
    static constexpr int kSide = 2 * kRadius + 1;

    ImageView<const Rgba> colour;
    ImageView<const Disparity> map;
    int spacing;
    ImageView<Disparity> filtered;

    /// The window's columns and rows, clamped to the picture.
    struct Window {
        int columns[kSide];
        int rows[kSide];
    };

    MIDVIEW_HD Window window_at(int x, int y) const {
        Window window;
        MIDVIEW_UNROLL
        for (int n = 0; n < kSide; ++n) {
            window.columns[n] = clamp_index(x + (n - kRadius) * spacing, map.width);
            window.rows[n] = clamp_index(y + (n - kRadius) * spacing, map.height);
        }
        return window;
    }

    /// On a plane of any slant, opposite samples average to the centre, and the median can be skipped.
    MIDVIEW_HD bool select(int x, int y) const {
        const auto [columns, rows] = window_at(x, y);
        const int own = map(x, y);
        int curvature = 0;
        MIDVIEW_UNROLL
        for (int n = 0; n < 4; ++n) {
            const int i = n % 3 * kRadius;
            const int j = n / 3 * kRadius;
            curvature = std::max(curvature, std::abs(map(columns[i], rows[j]) +
                                                     map(columns[kSide - 1 - i], rows[kSide - 1 - j]) - 2 * own));
        }
        filtered(x, y) = Disparity(own);
        return curvature > kSubpixels;
    }

    MIDVIEW_HD void operator()(int x, int y) const {
        const auto [columns, rows] = window_at(x, y);
        WeightedMedian<kSide * kSide> votes;
        MIDVIEW_UNROLL
        for (int j = 0; j < kSide; ++j) {
            MIDVIEW_UNROLL
            for (int i = 0; i < kSide; ++i) {
                votes.set(j * kSide + i, map(columns[i], rows[j]), likeness(colour(x, y), colour(columns[i], rows[j])));
            }
        }
        filtered(x, y) = Disparity(votes.value(map(x, y)));
    }
};

}  // namespace

void median_3x3(const Device& device, ImageView<const Disparity> map, ImageView<Disparity> filtered) {
    const int bands = ceil_div(map.height, Median3x3::kRows);
    if (device.is_cuda() || map.width < 3) return for_each_pixel(device, {map.width, bands}, Median3x3{map, filtered});
    for_each_pixel(device, {2, bands}, Median3x3{map, filtered, map.width - 1});
    for_each_pixel(device, {map.width - 2, map.height}, Median3x3OfInterior{map, filtered});
}

void edge_aware_median(const Device& device, ImageView<const Rgba> colour, ImageView<const Disparity> map, int spacing,
                       ImageView<Disparity> filtered) {
    for_each_selected_pixel(device, map.size(), EdgeAwareMedian{colour, map, spacing, filtered});
}

}  // namespace midview
