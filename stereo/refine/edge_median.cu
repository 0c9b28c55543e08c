#include "stereo/refine/edge_median.hpp"

#include "core/for_each_pixel.hpp"
#include "stereo/refine/vote.hpp"

namespace midview {
namespace {

struct EdgeAwareMedian {
    static constexpr int kRadius = 2;
    static constexpr int kSide = 2 * kRadius + 1;

    ImageView<const Rgba> colour;
    ImageView<const Disparity> map;
    int spacing;
    ImageView<Disparity> filtered;

    MIDVIEW_HD void operator()(int x, int y) const {
        int columns[kSide];
        int rows[kSide];
        MIDVIEW_UNROLL
        for (int n = 0; n < kSide; ++n) {
            columns[n] = clamp_index(x + (n - kRadius) * spacing, map.width);
            rows[n] = clamp_index(y + (n - kRadius) * spacing, map.height);
        }
        // On a plane, however slanted, opposite samples average to the centre.
        const int own = map(x, y);
        int bend = 0;
        MIDVIEW_UNROLL
        for (int n = 0; n < 4; ++n) {
            const int i = n % 3 * kRadius;
            const int j = n / 3 * kRadius;
            bend = std::max(
                bend, std::abs(map(columns[i], rows[j]) + map(columns[kSide - 1 - i], rows[kSide - 1 - j]) - 2 * own));
        }
        filtered(x, y) = Disparity(own);
        if (bend <= kSubpixels) return;

        Ballot<kSide * kSide> ballot;
        MIDVIEW_UNROLL
        for (int j = 0; j < kSide; ++j) {
            MIDVIEW_UNROLL
            for (int i = 0; i < kSide; ++i) {
                ballot.cast(j * kSide + i, map(columns[i], rows[j]),
                            likeness(colour(x, y), colour(columns[i], rows[j])));
            }
        }
        filtered(x, y) = Disparity(ballot.weighted_median(own));
    }
};

}  // namespace

void edge_aware_median(const Device& device, ImageView<const Rgba> colour, ImageView<const Disparity> map, int spacing,
                       ImageView<Disparity> filtered) {
    for_each_pixel(device, map.size(), EdgeAwareMedian{colour, map, spacing, filtered});
}

}  // namespace midview
