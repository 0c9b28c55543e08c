// The colour-weighted median, in which neighbours vote on a pixel's disparity.
#pragma once

#include <algorithm>

#include "core/stereo.hpp"

namespace midview {

/// Returns the weight of a vote between two colours. It is 1025 for equal colours, and halves with every 16 levels of
/// summed difference, down to 1.
MIDVIEW_HD int likeness(Rgba a, Rgba b) {
    const int distance = std::min(colour_distance(a, b), 255);
    return 1 + ((32 - distance % 16) << 5 >> distance / 16);
}

/// The weighted median of N disparities. Every slot must be set before value() is called, if only with a weight of
/// zero.
template <int N>
class WeightedMedian {
public:
    MIDVIEW_HD void set(int slot, int disparity, int weight) {
        disparities_[slot] = disparity;
        weights_[slot] = weight;
    }

    /// Returns the lowest disparity at or below which half of the weight lies, or `otherwise` if there is no weight.
    /// Neither method sorts, so the votes stay in registers.
    MIDVIEW_HD int value(int otherwise) const {
        int total = 0;
        MIDVIEW_UNROLL
        for (int n = 0; n < N; ++n) total += weights_[n];
        if (total == 0) return otherwise;
        return N <= 8 ? median_by_trial(total) : median_by_bisection(total);
    }

private:
    MIDVIEW_HD bool has_half(int disparity, int total) const {
        int below = 0;
        MIDVIEW_UNROLL
        for (int n = 0; n < N; ++n) below += weights_[n] & -int(disparities_[n] <= disparity);
        return 2 * below >= total;
    }

    MIDVIEW_HD int median_by_trial(int total) const {
        int lowest = INT16_MAX;
        MIDVIEW_UNROLL
        for (int n = 0; n < N; ++n) {
            lowest = std::min(lowest, has_half(disparities_[n], total) ? disparities_[n] : INT16_MAX);
        }
        return lowest;
    }

    MIDVIEW_HD int median_by_bisection(int total) const {
        int low = INT16_MAX;
        int high = INT16_MIN;
        MIDVIEW_UNROLL
        for (int n = 0; n < N; ++n) {
            low = std::min(low, weights_[n] > 0 ? disparities_[n] : INT16_MAX);
            high = std::max(high, weights_[n] > 0 ? disparities_[n] : INT16_MIN);
        }
        while (low < high) {
            const int middle = (low + high) >> 1;
            if (has_half(middle, total)) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low;
    }

    int disparities_[N];
    int weights_[N];
};

}  // namespace midview
