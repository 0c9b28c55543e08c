// What lets one piece of code serve as both a CUDA kernel and a CPU loop.
#pragma once

#ifdef __CUDACC__
#define MIDVIEW_HD __host__ __device__ inline
#else
#define MIDVIEW_HD inline
#endif

#ifdef __CUDA_ARCH__
#define MIDVIEW_UNROLL _Pragma("unroll")
#else
#define MIDVIEW_UNROLL
#endif

namespace midview {

/// Code under `if constexpr (kWithCuda)` may call functions that only a `*_cuda` file defines.
inline constexpr bool kWithCuda = MIDVIEW_WITH_CUDA;

/// For a numerator that is not negative.
MIDVIEW_HD constexpr int ceil_div(int numerator, int denominator) {
    return (numerator + denominator - 1) / denominator;
}

MIDVIEW_HD constexpr int round_up(int value, int multiple) {
    return ceil_div(value, multiple) * multiple;
}

/// The nearest of 0 to size - 1.
MIDVIEW_HD constexpr int clamp_index(int index, int size) {
    const int last = size - 1;
    const int low = index < last ? index : last;
    return low > 0 ? low : 0;
}

}  // namespace midview
