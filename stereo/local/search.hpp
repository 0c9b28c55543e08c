// One run of the local matcher, as both back ends take it.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>

#include "stereo/cost/cost_rows.hpp"
#include "stereo/local/local_settings.hpp"
#include "stereo/subpixel.hpp"

namespace midview::local {

/// A row that changes the column sums when the window steps down onto a new centre row.
struct Tap {
    int offset;  ///< From that centre.
    int weight;
};

/// A box's column sums change by the row that enters less the row that leaves. A weighted window is a box of boxes,
/// so its three taps give the change of that change.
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

/// Where the map's frame stands between the eyes.
struct View {
    static constexpr int kFractionBits = 12;
    int position = 0;

    static View at(float position) {
        return {int(std::lround(std::clamp(position, 0.0f, 1.0f) * (1 << kFractionBits)))};
    }

    /// From a pixel of the map to its match in each eye.
    MIDVIEW_HD int to_left(int disparity) const {
        return (position * disparity + (1 << (kFractionBits - 1))) >> kFractionBits;
    }
    MIDVIEW_HD int to_right(int disparity) const { return to_left(disparity) - disparity; }
};

/// subpixel_offset for window sums, whose rises it first scales down to the 14 bits which that takes.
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

    /// Whether it is a box whose sums fit 15 bits, so that twice as many fit a register. No sum exceeds 26 bits.
    bool has_short_sums() const {
        return window.shape == WindowShape::box && images.limit * window.total_weight() < INT16_MAX;
    }
};

void search_on_cpu(const Search& search, const CostRows& costs);
void search_on_cuda(const Device& device, const Search& search, Image<std::uint32_t>& lowest_sums);

}  // namespace midview::local
