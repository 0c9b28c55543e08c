// The weighted median, in which neighbours vote on a pixel's disparity or motion.
#pragma once

#include <algorithm>
#include <cstdint>

#include "core/colour.hpp"

namespace midview {

inline constexpr int kHalvingContrast = 16;

/// Returns the weight of a vote between two colours. It is 1025 for equal colours, and halves with every
/// kHalvingContrast levels of summed difference, down to 1.
MIDVIEW_HD int likeness(Rgba a, Rgba b) {
    const int distance = std::min(colour_distance(a, b), 255);
    return 1 + ((32 - distance % kHalvingContrast) << 5 >> distance / kHalvingContrast);
}

/// The weighted median of N values of 16 bits. Every slot must be set before value() is called, if only with a weight
/// of zero. The weights must sum to less than 2^24, and their sum must fit in `HostNumber`. That is the CPU's type for
/// values and weights: a narrower one puts more of them in a vector.
template <int N, class HostNumber = int>
class WeightedMedian {
public:
    MIDVIEW_HD void set(int slot, int value, int weight) {
        values_[slot] = Number(value);
        weights_[slot] = Number(weight);
    }

    /// Returns the lowest value at or below which half of the weight lies, or `otherwise` if there is no weight.
    /// Neither method sorts, so the votes stay in registers.
    MIDVIEW_HD int value(int otherwise) const {
        Number total = 0;
        MIDVIEW_UNROLL
        for (int n = 0; n < N; ++n) total += weights_[n];
        if (total == 0) return otherwise;
        return N <= 8 ? median_by_trial(total) : median_by_bisection(total);
    }

private:
    // A GPU runs floats twice as fast as integers. These numbers are whole and small, so the result is the same.
#ifdef __CUDA_ARCH__
    using Number = float;
    __device__ Number add_if_above(Number sum, int n, Number limit) const {
        return fmaf(weights_[n], __saturatef(values_[n] - limit), sum);
    }
#else
    using Number = HostNumber;
    MIDVIEW_HD Number add_if_above(Number sum, int n, Number limit) const {
        return Number(sum + (weights_[n] & -int(values_[n] > limit)));
    }
#endif

    MIDVIEW_HD bool has_half(Number limit, Number total) const {
        Number above = 0;
        MIDVIEW_UNROLL
        for (int n = 0; n < N; ++n) above = add_if_above(above, n, limit);
        return 2 * above <= total;
    }

    MIDVIEW_HD int median_by_trial(Number total) const {
        Number above[N] = {};
        MIDVIEW_UNROLL
        for (int other = 0; other < N; ++other) {
            MIDVIEW_LANES
            for (int n = 0; n < N; ++n) above[n] = add_if_above(above[n], other, values_[n]);
        }
        const auto half = Number(total / 2);
        Number lowest = INT16_MAX;
        MIDVIEW_LANES
        for (int n = 0; n < N; ++n) {
            const Number value = values_[n];
            const Number candidate = above[n] <= half ? value : Number(INT16_MAX);
            lowest = candidate < lowest ? candidate : lowest;
        }
        return int(lowest);
    }

    MIDVIEW_HD int median_by_bisection(Number total) const {
        Number lowest = values_[0], highest = values_[0];
        MIDVIEW_UNROLL
        for (int n = 1; n < N; ++n) {
            lowest = std::min(lowest, values_[n]);
            highest = std::max(highest, values_[n]);
        }
        int low = int(lowest), high = int(highest);
        while (low < high) {
            const int middle = (low + high) >> 1;
            if (has_half(Number(middle), total)) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low;
    }

    Number values_[N];
    Number weights_[N];
};

}  // namespace midview
