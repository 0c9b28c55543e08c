// Warp-wide operations, with a shuffle form for cards before sm_80. All 32 lanes must take part.
#pragma once

namespace midview {

inline constexpr int kWarpSize = 32;
inline constexpr unsigned kAllLanes = ~0u;

__device__ __forceinline__ unsigned warp_min(unsigned value) {
#if __CUDA_ARCH__ >= 800
    return __reduce_min_sync(kAllLanes, value);
#else
#pragma unroll
    for (int lanes = kWarpSize / 2; lanes > 0; lanes /= 2) value = min(value, __shfl_xor_sync(kAllLanes, value, lanes));
    return value;
#endif
}

__device__ __forceinline__ unsigned warp_max(unsigned value) {
#if __CUDA_ARCH__ >= 800
    return __reduce_max_sync(kAllLanes, value);
#else
    return ~warp_min(~value);
#endif
}

}  // namespace midview
