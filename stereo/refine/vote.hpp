// Neighbours vote on a pixel's disparity, each as strongly as its colour is like the pixel's.
#pragma once

#include <algorithm>

#include "core/stereo.hpp"

namespace midview {

/// From 1025 down to 1: it halves for every 16 levels of summed difference.
MIDVIEW_HD int likeness(Rgba a, Rgba b) {
    const int distance = std::min(colour_distance(a, b), 255);
    return 1 + ((32 - distance % 16) << 5 >> distance / 16);
}

/// Every place must be cast, if only with no weight.
template <int N>
class Ballot {
public:
    MIDVIEW_HD void cast(int place, int disparity, int weight) {
        disparities_[place] = disparity;
        weights_[place] = weight;
    }

    /// The lowest disparity at or below which half the weight lies, or `otherwise` if there is no weight. By bisection,
    /// which needs no sorting and so keeps the votes in registers.
    MIDVIEW_HD int weighted_median(int otherwise) const {
        int low = INT16_MAX;
        int high = INT16_MIN;
        int total = 0;
        MIDVIEW_UNROLL
        for (int n = 0; n < N; ++n) {
            low = std::min(low, weights_[n] > 0 ? disparities_[n] : INT16_MAX);
            high = std::max(high, weights_[n] > 0 ? disparities_[n] : INT16_MIN);
            total += weights_[n];
        }
        while (low < high) {
            const int middle = (low + high) >> 1;
            int below = 0;
            MIDVIEW_UNROLL
            for (int n = 0; n < N; ++n) below += weights_[n] & -int(disparities_[n] <= middle);
            if (2 * below >= total) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return total > 0 ? low : otherwise;
    }

private:
    int disparities_[N];
    int weights_[N];
};

}  // namespace midview
