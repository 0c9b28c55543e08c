// Lets the planner's arithmetic be written once for one pixel on the GPU and for several at a time on the CPU.
//
// On the GPU, Ints, Reals and Mask are int, float and bool. On the CPU they are vectors with a lane for each pixel, on
// which the compiler defines the usual operators, `?:` included. Both sides of a choice are then evaluated.
#pragma once

#include <numbers>

#include "core/colour.hpp"
#include "core/image.hpp"

namespace midview::lanes {

#ifdef __CUDA_ARCH__

inline constexpr int kLanes = 1;
using Ints = int;
using Reals = float;
using Mask = bool;

template <class Function>
__device__ Ints from_lanes(Function of_lane) {
    return of_lane(0);
}
__device__ inline int in_lane(Ints values, int /*lane*/) {
    return values;
}
__device__ inline bool any(Mask mask) {
    return mask;
}
__device__ inline Reals to_real(Ints values) {
    return float(values);
}
__device__ inline Ints truncated(Reals values) {
    return int(values);
}
__device__ inline Ints rounded(Reals values) {
    return __float2int_rd(values + 0.5f);
}
__device__ inline Ints word_distance(Ints a, Ints b) {
    return int(__vsadu4(a, b));
}
__device__ inline Reals fast_divide(Reals numerator, Reals denominator) {
    return __fdividef(numerator, denominator);
}
__device__ inline Reals fast_log(Reals x) {
    return __logf(x);
}
__device__ inline Reals fast_exp(Reals x) {
    return __expf(x);
}

#else

inline constexpr int kLanes = 4;
using Ints [[gnu::vector_size(4 * kLanes)]] = int;
using Reals [[gnu::vector_size(4 * kLanes)]] = float;
using Mask = Ints;

/// Returns `of_lane(lane)` in each lane.
template <class Function>
Ints from_lanes(Function of_lane) {
    return Ints{of_lane(0), of_lane(1), of_lane(2), of_lane(3)};
}

inline int in_lane(Ints values, int lane) {
    return values[lane];
}

inline bool any(Mask mask) {
    using Halves [[gnu::vector_size(sizeof(Mask))]] = std::uint64_t;
    return (Halves(mask)[0] | Halves(mask)[1]) != 0;
}

inline Reals to_real(Ints values) {
    return __builtin_convertvector(values, Reals);
}

inline Ints truncated(Reals values) {
    return __builtin_convertvector(values, Ints);
}

/// Rounds to the nearest integer, and halves upwards.
inline Ints rounded(Reals values) {
    const Ints towards_zero = truncated(values + 0.5f);
    return to_real(towards_zero) > values + 0.5f ? towards_zero - 1 : towards_zero;
}

/// Returns the colour_distance() of pixels that gather() has loaded.
inline Ints word_distance(Ints a, Ints b) {
    using Bytes [[gnu::vector_size(sizeof(Ints))]] = std::uint8_t;
    const auto one = Bytes(a), other = Bytes(b);
    const auto differences = Ints((one > other ? one : other) - (one > other ? other : one));
    return (differences & 255) + (differences >> 8 & 255) + (differences >> 16 & 255);
}

// Likelihoods need only four digits, and the next three functions promise no more.

inline Reals fast_divide(Reals numerator, Reals denominator) {
    return numerator / denominator;
}

/// `x` must be positive and finite.
inline Reals fast_log(Reals x) {
    const Reals t = to_real(Ints(x) & 0x7fffff) * 0x1p-23f;  // x is (1 + t) times a power of two.
    const Reals square = t * t;
    return to_real((Ints(x) >> 23) - 127) * std::numbers::ln2_v<float> + 0.997188f * t +
           square * ((0.223110f * t - 0.469774f) - 0.057433f * square);
}

/// `x` must lie between -80 and 80.
inline Reals fast_exp(Reals x) {
    const Ints power = truncated(x * (std::numbers::log2e_v<float> * 0x1p23f));  // Of two, with 23 fractional bits.
    const Reals t = to_real(power & 0x7fffff) * 0x1p-23f;
    const Reals mantissa = (1 + 0.695976f * t) + t * t * (0.224940f + 0.079083f * t);
    return Reals(Ints(mantissa) + (power & ~0x7fffff));
}

#endif

MIDVIEW_HD Ints in_all_lanes(int value) {
    return Ints{} + value;
}

MIDVIEW_HD Ints least(Ints a, Ints b) {
    return a < b ? a : b;
}

MIDVIEW_HD Ints greatest(Ints a, Ints b) {
    return a > b ? a : b;
}

MIDVIEW_HD Ints clamped(Ints values, int low, int high) {
    return greatest(least(values, in_all_lanes(high)), in_all_lanes(low));
}

MIDVIEW_HD Mask within(Ints values, int low, int high) {
    return (values >= low) & (values <= high);
}

/// Returns `value` where the mask is set, and 0 elsewhere.
MIDVIEW_HD Reals when(Mask mask, Reals value) {
    return mask ? value : Reals{};
}

/// Returns the index of a pixel, as gather() takes it.
template <class T>
MIDVIEW_HD Ints index_of(ImageView<T> image, Ints x, Ints y) {
    return y * image.stride + x;
}

/// Loads `pixels[indices]`. A colour is loaded as one word.
template <class T>
MIDVIEW_HD Ints gather(const T* pixels, Ints indices) {
    return from_lanes([&](int lane) -> int {
        if constexpr (std::is_same_v<T, Rgba>) {
            using Word [[gnu::may_alias]] = int;
            return reinterpret_cast<const Word*>(pixels)[in_lane(indices, lane)];
        } else {
            return pixels[in_lane(indices, lane)];
        }
    });
}

/// Loads the nearest pixels inside the image.
template <class T>
MIDVIEW_HD Ints gather_clamped(ImageView<const T> image, Ints x, Ints y) {
    return gather(image.data, index_of(image, clamped(x, 0, image.width - 1), clamped(y, 0, image.height - 1)));
}

}  // namespace midview::lanes
