// What a group of neighbouring lanes computes for one pixel of belief propagation: its four messages or its disparity.
//
// The kernels work on scores, which are a constant minus the costs. The truncation of a message then becomes a clamp at
// zero, which half-float instructions give for free.
#pragma once

#include <cuda_fp16.h>

#include "core/warp.cuh"
#include "stereo/bp/problem.hpp"
#include "stereo/subpixel.hpp"

namespace midview::bp {

/// A pixel's labels are divided among at most 32 lanes. Each lane holds one of these numbers of words, with two labels
/// in a word.
inline constexpr int kNarrowLaneWords = 8;
inline constexpr int kWideLaneWords = 16;

constexpr int words_per_lane(int labels) {
    return labels <= 32 * 2 * kNarrowLaneWords ? kNarrowLaneWords : kWideLaneWords;
}

constexpr int padded_labels(int labels) {
    return round_up(labels, 2 * words_per_lane(labels));
}

/// Returns a word with the low 16 bits of `value` in both halves.
MIDVIEW_HD constexpr unsigned both_halves(int value) {
    return (unsigned(value) & 0xffff) * 0x10001u;
}

/// An amount to take from two scores, in the forms that integer and half-float instructions need.
struct Penalty {
    Penalty() = default;
    __host__ __device__ explicit Penalty(int amount)
        : negated(both_halves(-amount)), as_halves(both_halves(amount < 2047 ? amount : 2047)) {}

    unsigned negated;
    unsigned as_halves;
};

/// Returns the maxima of two pairs of scores. Cards before sm_90 have no instruction for that, but the bit patterns 0
/// to 2047 are evenly spaced as half floats. `a` may also be such a float's negative.
__device__ inline unsigned max_scores(unsigned a, unsigned b) {
#if __CUDA_ARCH__ >= 900
    return __vmaxu2(a, b);
#else
    const auto first = reinterpret_cast<const __half2&>(a), second = reinterpret_cast<const __half2&>(b);
    const __half2 highest = __hadd2(second, __hsub2_sat(first, second));
    return reinterpret_cast<const unsigned&>(highest);
#endif
}

/// Returns max_scores(a - penalty, b).
__device__ inline unsigned max_with_penalty(unsigned a, Penalty penalty, unsigned b) {
#if __CUDA_ARCH__ >= 900
    return __viaddmax_s16x2(a, penalty.negated, b);
#else
    const __half2 lowered =
        __hsub2(reinterpret_cast<const __half2&>(a), reinterpret_cast<const __half2&>(penalty.as_halves));
    return max_scores(reinterpret_cast<const unsigned&>(lowered), b);
#endif
}

/// The lanes that hold one pixel's labels. Their number need not be a power of two. A warp holds as many whole groups
/// as fit, and the idle lanes that are left over must exit the kernel at once.
class LaneGroup {
public:
    MIDVIEW_HD static constexpr int per_warp(int lanes) { return kWarpSize / lanes; }

    __device__ explicit LaneGroup(int size) : lanes(size) {
        const int in_warp = threadIdx.x % kWarpSize;
        lane = in_warp % lanes;
        index = threadIdx.x / kWarpSize * per_warp(lanes) + in_warp / lanes;
        idle = in_warp / lanes == per_warp(lanes);
        for (int step = kSteps - 1, first = in_warp - lane; step >= 0; --step) {
            ring_ = ring_ << kSteps | (first + (lane + (1 << step)) % lanes);
        }
    }

    /// Reduces across the group. It calls `merge(other)`, where `other(value)` gives another lane's value, until each
    /// lane has merged the values of all. A value may be merged twice, which does not change a maximum.
    template <class Merge>
    __device__ void all_reduce(Merge merge) const {
#pragma unroll
        for (int step = 0; step < kSteps; ++step) {
            if (step == 3 && lanes <= 8) return;
            merge([&](unsigned value) { return __shfl_sync(kAllLanes, value, ring_ >> kSteps * step); });
        }
    }

    __device__ unsigned from_lane(int source, unsigned value) const {
        return __shfl_sync(kAllLanes, value, threadIdx.x - lane + source);
    }

    int lanes;
    int lane;
    int index;  ///< The group's index in its block.
    bool idle;

private:
    static constexpr int kSteps = 5;  ///< This is also the number of bits that a shuffle reads of a lane index.
    unsigned ring_ = 0;               ///< The indices of the lanes 1, 2, 4, 8 and 16 places further round the group.
};

/// A lane's scores as they are stored, one byte each.
template <int kWords>
struct alignas(16) Packed {
    unsigned word[kWords / 2];
};

/// A lane's scores in registers. They are two runs of kWords consecutive labels, the first in the words' low halves and
/// the second in their high halves. Scores stay below 2048.
template <int kWords>
struct Scores {
    static constexpr int kLabels = 2 * kWords;
    unsigned word[kWords];

    Scores() = default;

    /// Unpacks the bytes. Half of the work is done by multiplication, to relieve the pipe that maxima and permutes
    /// share.
    __device__ explicit Scores(const Packed<kWords>& packed) {
#pragma unroll
        for (int i = 0; i < kWords / 2; ++i) {
            word[2 * i + 1] = __byte_perm(packed.word[i], 0, 0x4341);
            word[2 * i] = packed.word[i] - 256 * word[2 * i + 1];
        }
    }

    __device__ Packed<kWords> packed() const {
        Packed<kWords> result;
#pragma unroll
        for (int i = 0; i < kWords / 2; ++i) result.word[i] = word[2 * i] + 256 * word[2 * i + 1];
        return result;
    }

    __device__ Scores operator+(const Scores& other) const {
        Scores result;
#pragma unroll
        for (int i = 0; i < kWords; ++i) result.word[i] = word[i] + other.word[i];
        return result;
    }

    /// Returns the highest score of each run, in the two halves of a word.
    __device__ unsigned highest() const {
        unsigned result = word[0];
#pragma unroll
        for (int i = 1; i < kWords; ++i) result = max_scores(result, word[i]);
        return result;
    }

    /// Subtracts `amount` from every score and clamps at zero. That is exact, because the bit patterns 0 to 2047 are
    /// evenly spaced as half floats.
    __device__ void lower_by(__half2 amount) {
#pragma unroll
        for (int i = 0; i < kWords; ++i) {
            const __half2 lowered = __hsub2_sat(reinterpret_cast<const __half2&>(word[i]), amount);
            word[i] = reinterpret_cast<const unsigned&>(lowered);
        }
    }
};

/// Returns the amount for lower_by() that brings each of the two scores in `highest` to `ceiling`.
__device__ inline __half2 excess_over(unsigned highest, int ceiling) {
    const unsigned ceilings = both_halves(ceiling);
    return __hsub2(reinterpret_cast<const __half2&>(highest), reinterpret_cast<const __half2&>(ceilings));
}

/// Returns this lane's part of a pixel's data term, or of the message that the pixel sends in a direction.
template <int kWords>
__device__ Packed<kWords>& lane_bytes(const Volume& volume, const LaneGroup& group, int x, int y, int direction = 0) {
    return reinterpret_cast<Packed<kWords>*>(volume.at(x, y))[unsigned(direction * group.lanes + group.lane)];
}

struct Smoothness {
    explicit Smoothness(const BpSettings& settings)
        : slope(settings.smoothness), limit(settings.smoothness_limit), reach(bp::reach(settings)) {
        for (int labels = 0; labels <= kWideLaneWords; ++labels) penalty[labels] = Penalty(labels * slope);
    }

    int slope;
    int limit;
    int reach;
    Penalty penalty[kWideLaneWords + 1];  ///< Entry n is for scores that move by n labels.
};

/// Returns, for each of a lane's two runs, the half of `word` that belongs to the run `runs` places earlier, or zero if
/// there is no such run. `runs` is 1 or even. With kSense -1, earlier runs are those of higher labels.
template <int kSense>
__device__ unsigned from_earlier_run(const LaneGroup& group, unsigned word, int runs) {
    const int lanes = (runs + 1) / 2;
    const bool exists = kSense > 0 ? group.lane >= lanes : group.lane + lanes < group.lanes;
    const unsigned other =
        kSense > 0 ? __shfl_up_sync(kAllLanes, word, lanes) : __shfl_down_sync(kAllLanes, word, lanes);
    const unsigned earlier = exists ? other : 0;
    return runs > 1 ? earlier : __byte_perm(word, earlier, kSense > 0 ? 0x1076 : 0x5432);
}

/// Raises each message to its upper envelope, which is the min-convolution with the smoothness cost in terms of scores.
/// One pass goes each way within the runs. Shuffles then bring in scores from other runs, but only from within reach.
template <int kWords>
__device__ void upper_envelope(Scores<kWords> (&messages)[kDirections], const LaneGroup& group,
                               const Smoothness& smoothness) {
    unsigned from_below[kDirections];
    unsigned from_above[kDirections];
#pragma unroll
    for (int direction = 0; direction < kDirections; ++direction) {
        unsigned* word = messages[direction].word;
#pragma unroll
        for (int i = 1; i < kWords; ++i) word[i] = max_with_penalty(word[i - 1], smoothness.penalty[1], word[i]);
        from_below[direction] = from_earlier_run<+1>(group, word[kWords - 1], 1);
#pragma unroll
        for (int i = kWords - 2; i >= 0; --i) word[i] = max_with_penalty(word[i + 1], smoothness.penalty[1], word[i]);
        from_above[direction] = from_earlier_run<-1>(group, word[0], 1);
    }
#pragma unroll 1
    for (int runs = 1; runs * kWords < smoothness.reach; runs *= 2) {
        const Penalty penalty(runs * kWords * smoothness.slope);
#pragma unroll
        for (int direction = 0; direction < kDirections; ++direction) {
            from_below[direction] = max_with_penalty(from_earlier_run<+1>(group, from_below[direction], runs), penalty,
                                                     from_below[direction]);
            from_above[direction] = max_with_penalty(from_earlier_run<-1>(group, from_above[direction], runs), penalty,
                                                     from_above[direction]);
        }
    }
#pragma unroll
    for (int i = 0; i < kWords; ++i) {
        if (i > 0 && i >= smoothness.reach) break;
#pragma unroll
        for (int direction = 0; direction < kDirections; ++direction) {
            unsigned* word = messages[direction].word;
            word[i] = max_with_penalty(from_below[direction], smoothness.penalty[i + 1], word[i]);
            word[kWords - 1 - i] =
                max_with_penalty(from_above[direction], smoothness.penalty[i + 1], word[kWords - 1 - i]);
        }
    }
}

/// Turns the sums that a pixel's messages start from into those messages, each with `ceiling` as its highest score.
template <int kWords>
__device__ void finish_messages(Scores<kWords> (&messages)[kDirections], int ceiling, const LaneGroup& group,
                                const Smoothness& smoothness) {
    unsigned highest[kDirections / 2];  // Opposite directions share a word, which halves the shuffles.
#pragma unroll
    for (int axis = 0; axis < kDirections / 2; ++axis) {
        const unsigned first = messages[2 * axis].highest();
        const unsigned second = messages[2 * axis + 1].highest();
        highest[axis] = max_scores(__byte_perm(first, second, 0x5410), __byte_perm(first, second, 0x7632));
    }
    group.all_reduce([&](auto other) {
#pragma unroll
        for (unsigned& word : highest) word = max_scores(word, other(word));
    });
    upper_envelope(messages, group, smoothness);
#pragma unroll
    for (int axis = 0; axis < kDirections / 2; ++axis) {
        const __half2 excess = excess_over(highest[axis], ceiling);
        messages[2 * axis].lower_by(__low2half2(excess));
        messages[2 * axis + 1].lower_by(__high2half2(excess));
    }
}

/// Returns the score of one label in all lanes. A variable cannot index registers, so each lane selects among its words
/// by halving.
template <int kWords>
__device__ int score_of_label(Scores<kWords> scores, int label, const LaneGroup& group) {
#pragma unroll
    for (int half = kWords / 2; half > 0; half /= 2) {
#pragma unroll
        for (int i = 0; i < half; ++i) scores.word[i] = label & half ? scores.word[i + half] : scores.word[i];
    }
    const unsigned word = group.from_lane(unsigned(label) / Scores<kWords>::kLabels, scores.word[0]);
    return label & kWords ? word >> 16 : word & 0xffff;
}

/// Returns the disparity of the highest belief. Ties go to the lowest label.
template <int kWords>
__device__ int winner_take_all(const Scores<kWords>& beliefs, const LaneGroup& group, DisparityRange range,
                               bool subpixel) {
    // A key holds a belief in its high bits and the label, counted backwards, in its low bits. The first keys count
    // within a run, and the second within the range.
    unsigned runs = 0;
#pragma unroll
    for (int i = 0; i < kWords; ++i) runs = __vmaxu2(runs, beliefs.word[i] * kWords + both_halves(kWords - 1 - i));
    const auto widen = [](unsigned key) { return key / kWords * kMaxDisparityCount + key % kWords; };
    unsigned key = max(widen(runs & 0xffff) + kWords, widen(runs >> 16));
    key += kMaxDisparityCount - (group.lane + 1) * Scores<kWords>::kLabels;
    group.all_reduce([&](auto other) { key = max(key, other(key)); });

    const int label = kMaxDisparityCount - 1 - key % kMaxDisparityCount;
    int disparity = (range.min + label) * kSubpixels;
    if (subpixel) {
        const int below = score_of_label(beliefs, label - 1, group);
        const int above = score_of_label(beliefs, label + 1, group);
        const int best = key / kMaxDisparityCount;
        if (label > 0 && label < range.count() - 1) disparity += subpixel_offset(best - below, 0, best - above);
    }
    return disparity;
}

}  // namespace midview::bp
