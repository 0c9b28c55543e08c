// Byte vectors, such as descriptors, which are compared with the processors' sum-of-absolute-differences instructions.
#pragma once

#include <cstdint>

#include "core/portable.hpp"

namespace midview {

template <int kLength>
struct alignas(16) ByteVector {
    static_assert(kLength % 16 == 0);
    std::uint8_t at[kLength];

    bool operator==(const ByteVector&) const = default;
};

/// Returns the L1 distance between two vectors.
template <int kLength>
MIDVIEW_HD int distance(const ByteVector<kLength>& a, const ByteVector<kLength>& b) {
    int sum = 0;
#ifdef __CUDA_ARCH__
#pragma unroll
    for (int i = 0; i < kLength / 16; ++i) {
        const uint4 p = reinterpret_cast<const uint4*>(a.at)[i];
        const uint4 q = reinterpret_cast<const uint4*>(b.at)[i];
        sum += __vsadu4(p.x, q.x) + __vsadu4(p.y, q.y) + __vsadu4(p.z, q.z) + __vsadu4(p.w, q.w);
    }
#else
    MIDVIEW_LANES
    for (int i = 0; i < kLength; ++i) sum += __builtin_abs(a.at[i] - b.at[i]);
#endif
    return sum;
}

}  // namespace midview
