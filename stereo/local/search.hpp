// The description of one run of the local matcher, which its CPU and CUDA back ends share.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>

#include "stereo/local/local_matcher.hpp"
#include "stereo/subpixel.hpp"

namespace midview::local {

/// A row whose costs change the column sums when the window steps down to a new centre row.
struct Tap {
    int offset;  ///< The row's distance below the new centre row.
    int weight;
};

/// The aggregation window. A box's column sums change by the row that enters minus the row that leaves, which is two
/// taps. A weighted window is a box filter applied twice, so its three taps give the second difference of the sums.
struct Window {
    int radius_x = 0;
    int radius_y = 0;
    WindowShape shape = WindowShape::box;

    MIDVIEW_HD static constexpr int tap_count(WindowShape of) { return of == WindowShape::box ? 2 : 3; }

    template <WindowShape kShape>
    MIDVIEW_HD Tap tap(int index) const {
        if (index == 0) return {radius_y, 1};
        if (kShape == WindowShape::box) return {-radius_y - 1, -1};
        return index == 1 ? Tap{-1, -2} : Tap{-radius_y - 2, 1};
    }

    int total_weight() const {
        if (shape == WindowShape::box) return (2 * radius_x + 1) * (2 * radius_y + 1);
        const int centre = (radius_x + 1) * (radius_y + 1);
        return centre * centre;
    }
};

/// The position of the map's view between the eyes, in fixed point.
struct View {
    static constexpr int kFractionBits = 12;
    int position = 0;

    static View at(float position) {
        return {int(std::lround(std::clamp(position, 0.0f, 1.0f) * (1 << kFractionBits)))};
    }

    /// These return the offset from a column of the map to its match in the left eye and in the right eye.
    MIDVIEW_HD int to_left(int disparity) const {
        return (position * disparity + (1 << (kFractionBits - 1))) >> kFractionBits;
    }
    MIDVIEW_HD int to_right(int disparity) const { return to_left(disparity) - disparity; }
};

/// Applies subpixel_offset() to window sums, after scaling their differences down to the 14 bits that it accepts.
MIDVIEW_HD int subpixel_offset_of_sums(int below, int best, int above) {
    const unsigned excess = unsigned((below - best) | (above - best)) >> 14;
#ifdef __CUDA_ARCH__
    const int shift = 32 - __clz(excess);
#else
    const int shift = std::bit_width(excess);
#endif
    return subpixel_offset((below - best) >> shift, 0, (above - best) >> shift);
}

struct Search {
    CostImages images;
    DisparityRange range;
    Window window;
    View view;
    bool subpixel = false;
    ImageView<Disparity> map;

    /// Returns whether the window is a box whose sums fit a signed 16-bit integer, so that twice as many fit a
    /// register. No sum of any window exceeds 26 bits.
    bool has_16_bit_sums() const {
        return window.shape == WindowShape::box && images.limit * window.total_weight() < INT16_MAX;
    }
};

void search_on_cpu(const Search& search, const CostRows& costs);
/// Takes only census costs with 16-bit sums, in the left eye's view.
void search_census_on_cpu(const Search& search);
void search_on_cuda(const Device& device, const Search& search, Image<std::uint32_t>& lowest_sums);

}  // namespace midview::local
