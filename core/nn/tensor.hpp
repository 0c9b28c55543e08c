// Half-precision numbers, and the channel-last tensors that a network's layers read and write.
#pragma once

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>

#include "core/device.hpp"
#include "core/geometry.hpp"

#ifdef __CUDACC__
#include "core/warp.cuh"
#endif

namespace midview::nn {

/// An IEEE 754 half-precision number, for storage only. All halves in a tensor or in weights are finite.
enum class Half : std::uint16_t {};

inline constexpr float kLargestHalf = 65504;

MIDVIEW_HD float to_float(Half value) {
#ifdef __CUDA_ARCH__
    float result;
    asm("cvt.f32.f16 %0, %1;" : "=f"(result) : "h"(std::uint16_t(value)));
    return result;
#else
    const auto bits = std::uint32_t(value);
    // The product moves the exponent from the bias of 15 to that of 127, and normalises a subnormal number.
    return std::bit_cast<float>((bits & 0x8000) << 16 | (bits & 0x7fff) << 13) * 0x1p112f;
#endif
}

/// Rounds to the nearest half, and ties to even. The magnitude must not exceed kLargestHalf.
MIDVIEW_HD Half to_half(float value) {
#ifdef __CUDA_ARCH__
    std::uint16_t result;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(result) : "f"(value));
    return Half(result);
#else
    const auto bits = std::bit_cast<std::uint32_t>(value);
    const std::uint32_t magnitude = bits & 0x7fffffff;
    const std::uint32_t normal = (magnitude - (112u << 23) + 0xfff + (magnitude >> 13 & 1)) >> 13;
    // Floats just above 0.5 are as far apart as subnormal halves, so the addition does the rounding.
    const std::uint32_t subnormal = std::bit_cast<std::uint32_t>(std::bit_cast<float>(magnitude) + 0.5f) & 0x7ff;
    const std::uint32_t is_normal = 0 - std::uint32_t(magnitude >= 113u << 23);  // A branch would not vectorise.
    return Half((bits >> 16 & 0x8000) | (normal & is_normal) | (subnormal & ~is_normal));
#endif
}

/// A view of a batch of pictures that another object owns, in the order picture, row, column, channel (NHWC).
template <class T>
struct TensorView {
    T* data = nullptr;
    int batch = 0;
    int width = 0;
    int height = 0;
    int channels = 0;
    int stride = 0;  ///< Elements from one pixel to the next. It exceeds `channels` in a slice.

    MIDVIEW_HD Size size() const { return {width, height}; }
    MIDVIEW_HD bool contains(int x, int y) const {
        return unsigned(x) < unsigned(width) && unsigned(y) < unsigned(height);
    }

    /// Returns the address of a pixel's first channel in picture `n`.
    MIDVIEW_HD T* pixel(int n, int x, int y) const {
        return data + ((std::ptrdiff_t(n) * height + y) * width + x) * stride;
    }
    /// Returns a pixel's first channel, which is all that a tensor of one channel has.
    MIDVIEW_HD T& operator()(int n, int x, int y) const { return *pixel(n, x, y); }
    /// Returns the first channel of the nearest pixel inside the picture, which replicates the border.
    MIDVIEW_HD T& clamped(int n, int x, int y) const {
        return *pixel(n, clamp_index(x, width), clamp_index(y, height));
    }

    /// Returns a view of some channels. Layers that write slices of one tensor concatenate their outputs for free.
    TensorView slice(int first, int count) const { return {data + first, batch, width, height, count, stride}; }

    template <std::same_as<const T> Const>
    MIDVIEW_HD operator TensorView<Const>() const {
        return {data, batch, width, height, channels, stride};
    }
};

/// The storage of a tensor. It only grows, and new elements are not initialised.
template <class T>
class Tensor {
public:
    /// Sets the shape and returns the view, which is valid until the tensor grows or is destroyed.
    TensorView<T> resize(const Device& device, int batch, Size size, int channels = 1) {
        view_ = {};
        buffer_.reserve(device.memory(), batch * size.area() * channels * sizeof(T));
        view_ = {reinterpret_cast<T*>(buffer_.data()), batch, size.width, size.height, channels, channels};
        return view_;
    }

    TensorView<T> view() { return view_; }
    std::size_t bytes() const { return view_.batch * view_.size().area() * view_.channels * sizeof(T); }

private:
    Buffer buffer_;
    TensorView<T> view_;
};

/// Eight channels, which a GPU thread moves with one instruction.
struct alignas(16) HalfVector {
    static constexpr int kSize = 8;
    Half values[kSize];
};

/// Reads channels as floats. Their count, and the index of the first in its pixel, must be multiples of 8.
template <int kCount>
MIDVIEW_HD void load_channels(const Half* from, float (&values)[kCount]) {
    static_assert(kCount % HalfVector::kSize == 0);
#ifdef __CUDA_ARCH__
#pragma unroll
    for (int first = 0; first < kCount; first += HalfVector::kSize) {
        const HalfVector vector = *reinterpret_cast<const HalfVector*>(from + first);
#pragma unroll
        for (int i = 0; i < HalfVector::kSize; ++i) values[first + i] = to_float(vector.values[i]);
    }
#else
    for (int i = 0; i < kCount; ++i) values[i] = to_float(from[i]);
#endif
}

#ifdef __CUDA_ARCH__
namespace detail {

inline constexpr int kStagedVectors = 4;

/// Stores kStagedVectors for each lane of a whole warp, at that lane's address. They pass through shared memory, so
/// that neighbouring lanes write neighbouring vectors, because the L2 cache takes far longer for scattered half
/// sectors.
__device__ __forceinline__ void store_coalesced(const HalfVector* vectors, HalfVector* to) {
    constexpr int kLargestBlock = 256;
    __shared__ HalfVector of_block[kLargestBlock][kStagedVectors + 1];  // The padding spreads lanes over the banks.
    const unsigned thread = threadIdx.y * blockDim.x + threadIdx.x, lane = thread % kWarpSize;
#pragma unroll
    for (int i = 0; i < kStagedVectors; ++i) of_block[thread][i] = vectors[i];
    __syncwarp();
#pragma unroll
    for (int i = 0; i < kStagedVectors; ++i) {
        const unsigned owner = (kWarpSize * i + lane) / kStagedVectors, index = lane % kStagedVectors;
        const auto address = __shfl_sync(kAllLanes, reinterpret_cast<std::uintptr_t>(to), owner);
        __stwb(reinterpret_cast<uint4*>(address) + index,
               reinterpret_cast<const uint4&>(of_block[thread - lane + owner][index]));
    }
    __syncwarp();
}

}  // namespace detail
#endif

/// Writes floats as channels, from a stage of for_each_pixel. Their count, and the index of the first in its pixel,
/// must be multiples of 8.
template <int kCount>
MIDVIEW_HD void store_channels(const float (&values)[kCount], Half* to) {
    static_assert(kCount % HalfVector::kSize == 0);
#ifdef __CUDA_ARCH__
    constexpr int kVectors = kCount / HalfVector::kSize;
    HalfVector vectors[kVectors];
    auto* const target = reinterpret_cast<HalfVector*>(to);
#pragma unroll
    for (int i = 0; i < kCount; ++i) vectors[i / HalfVector::kSize].values[i % HalfVector::kSize] = to_half(values[i]);
    if (kVectors % detail::kStagedVectors == 0 && __activemask() == kAllLanes) {
#pragma unroll
        for (int i = 0; i < kVectors; i += detail::kStagedVectors) detail::store_coalesced(vectors + i, target + i);
    } else {
#pragma unroll
        for (int i = 0; i < kVectors; ++i) target[i] = vectors[i];
    }
#else
    for (int i = 0; i < kCount; ++i) to[i] = to_half(values[i]);
#endif
}

}  // namespace midview::nn
