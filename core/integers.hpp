// Integer operations that have a quick form of their own on CUDA, with the same result as on the CPU.
#pragma once

#include <bit>

#include "core/portable.hpp"

namespace midview {

/// Returns the index of the lowest set bit. The mask must not be 0.
MIDVIEW_HD int lowest_bit(unsigned mask) {
#ifdef __CUDA_ARCH__
    return __ffs(int(mask)) - 1;
#else
    return std::countr_zero(mask);
#endif
}

MIDVIEW_HD int highest_bit(unsigned mask) {
#ifdef __CUDA_ARCH__
    return 31 - __clz(int(mask));
#else
    return 31 - std::countl_zero(mask);
#endif
}

/// Divides integers by way of floats, which is quicker and vectorises. The numerator must be from 0 to 2^20, and the
/// denominator positive.
MIDVIEW_HD int small_quotient(int numerator, int denominator) {
    // With the half added, the quotient is at least 2^-21 of itself from a whole number, and its error is less.
#ifdef __CUDA_ARCH__
    return int(__fdividef(float(numerator) + 0.5f, float(denominator)));
#else
    return int((float(numerator) + 0.5f) / float(denominator));
#endif
}

}  // namespace midview
