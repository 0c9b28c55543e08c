// Relaxed atomics on 32-bit and 64-bit integers, for pixel stages. Their results do not depend on the order of calls.
#pragma once

#include <type_traits>

#include "core/portable.hpp"

namespace midview {

template <class T>
MIDVIEW_HD void atomic_add(T& target, std::type_identity_t<T> value) {
#ifdef __CUDA_ARCH__
    using Word = std::conditional_t<sizeof(T) == 8, unsigned long long, unsigned>;
    atomicAdd(reinterpret_cast<Word*>(&target), Word(value));
#else
    __atomic_fetch_add(&target, value, __ATOMIC_RELAXED);
#endif
}

/// Returns what the target held before.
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

/// Returns what the target held before.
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
