// The macros, arithmetic and atomics that let one piece of code serve as both a CUDA kernel and a CPU loop.
#pragma once

#include <type_traits>

#ifdef __CUDACC__
#define MIDVIEW_HD __host__ __device__ inline
#pragma nv_diag_suppress 1675  // nvcc does not know GCC's pragma below, but passes it on to the host compiler.
#else
#define MIDVIEW_HD inline
#endif

// MIDVIEW_UNROLL marks a loop that the GPU needs unrolled. MIDVIEW_LANES marks such a loop that the CPU should also
// vectorise, which GCC does only if it has not unrolled the loop first.
#ifdef __CUDA_ARCH__
#define MIDVIEW_UNROLL _Pragma("unroll")
#define MIDVIEW_LANES _Pragma("unroll")
#else
#define MIDVIEW_UNROLL
#define MIDVIEW_LANES _Pragma("GCC unroll 1")
#endif

namespace midview {

/// Code under `if constexpr (kWithCuda)` may call functions that only a `*_cuda` file defines.
inline constexpr bool kWithCuda = MIDVIEW_WITH_CUDA;

/// Divides and rounds up. The numerator must not be negative.
MIDVIEW_HD constexpr int ceil_div(int numerator, int denominator) {
    return (numerator + denominator - 1) / denominator;
}

MIDVIEW_HD constexpr int round_up(int value, int multiple) {
    return ceil_div(value, multiple) * multiple;
}

/// Clamps an index to the range from 0 to size - 1.
MIDVIEW_HD constexpr int clamp_index(int index, int size) {
    const int last = size - 1;
    const int low = index < last ? index : last;
    return low > 0 ? low : 0;
}

// Relaxed atomics on 32-bit and 64-bit integers. The final value does not depend on the order of the calls.

template <class T>
MIDVIEW_HD void atomic_add(T& target, std::type_identity_t<T> value) {
#ifdef __CUDA_ARCH__
    using Word = std::conditional_t<sizeof(T) == 8, unsigned long long, unsigned>;
    atomicAdd(reinterpret_cast<Word*>(&target), Word(value));
#else
    __atomic_fetch_add(&target, value, __ATOMIC_RELAXED);
#endif
}

/// Returns the target's previous value.
template <class T>
MIDVIEW_HD T atomic_max(T& target, std::type_identity_t<T> value) {
#ifdef __CUDA_ARCH__
    return atomicMax(&target, value);
#else
    T seen = __atomic_load_n(&target, __ATOMIC_RELAXED);
    while (seen < value &&
           !__atomic_compare_exchange_n(&target, &seen, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
    return seen;
#endif
}

/// Returns the target's previous value.
template <class T>
MIDVIEW_HD T atomic_min(T& target, std::type_identity_t<T> value) {
#ifdef __CUDA_ARCH__
    return atomicMin(&target, value);
#else
    T seen = __atomic_load_n(&target, __ATOMIC_RELAXED);
    while (seen > value &&
           !__atomic_compare_exchange_n(&target, &seen, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
    return seen;
#endif
}

}  // namespace midview
