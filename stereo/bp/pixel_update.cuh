// What a group of lanes computes for one pixel: its four messages, or its disparity.
#pragma once

#include "stereo/bp/scores.cuh"
#include "stereo/subpixel.hpp"

namespace midview::bp {

struct Smoothness {
    explicit Smoothness(const BpSettings& settings)
        : slope(settings.smoothness), limit(settings.smoothness_limit), reach(bp::reach(settings)) {
        for (int labels = 0; labels <= kManyWords; ++labels) fall[labels] = twice(-labels * slope);
    }

    int slope;
    int limit;
    int reach;
    unsigned fall[kManyWords + 1];  ///< What a score loses over so many labels, to be added to a word.
};

/// For each of a lane's two runs, the score that the run `runs` (1, or an even number) earlier holds in `word`, or
/// zero if there is none. With kSense -1, "earlier" is towards higher labels.
template <int kSense>
__device__ unsigned from_earlier_run(const LaneGroup& group, unsigned word, int runs) {
    const int lanes = (runs + 1) / 2;
    const bool exists = kSense > 0 ? group.lane >= lanes : group.lane + lanes < group.lanes;
    const unsigned other =
        kSense > 0 ? __shfl_up_sync(kAllLanes, word, lanes) : __shfl_down_sync(kAllLanes, word, lanes);
    const unsigned earlier = exists ? other : 0;
    return runs > 1 ? earlier : __byte_perm(word, earlier, kSense > 0 ? 0x1076 : 0x5432);
}

/// Raises each message to its envelope of cones: one pass each way within the runs, and then what reaches them from
/// other runs, only as far as the limit lets a score carry.
template <int kWords>
__device__ void spread(Scores<kWords> (&messages)[kDirections], const LaneGroup& group, const Smoothness& smoothness) {
    unsigned from_below[kDirections];
    unsigned from_above[kDirections];
#pragma unroll
    for (int direction = 0; direction < kDirections; ++direction) {
        unsigned* word = messages[direction].word;
#pragma unroll
        for (int i = 1; i < kWords; ++i) word[i] = __viaddmax_s16x2(word[i - 1], smoothness.fall[1], word[i]);
        from_below[direction] = from_earlier_run<+1>(group, word[kWords - 1], 1);
#pragma unroll
        for (int i = kWords - 2; i >= 0; --i) word[i] = __viaddmax_s16x2(word[i + 1], smoothness.fall[1], word[i]);
        from_above[direction] = from_earlier_run<-1>(group, word[0], 1);
    }
#pragma unroll 1
    for (int runs = 1; runs * kWords < smoothness.reach; runs *= 2) {
        const unsigned fall = twice(-runs * kWords * smoothness.slope);
#pragma unroll
        for (int direction = 0; direction < kDirections; ++direction) {
            from_below[direction] =
                __viaddmax_s16x2(from_earlier_run<+1>(group, from_below[direction], runs), fall, from_below[direction]);
            from_above[direction] =
                __viaddmax_s16x2(from_earlier_run<-1>(group, from_above[direction], runs), fall, from_above[direction]);
        }
    }
#pragma unroll
    for (int i = 0; i < kWords; ++i) {
        if (i > 0 && i >= smoothness.reach) break;
#pragma unroll
        for (int direction = 0; direction < kDirections; ++direction) {
            unsigned* word = messages[direction].word;
            word[i] = __viaddmax_s16x2(from_below[direction], smoothness.fall[i + 1], word[i]);
            word[kWords - 1 - i] =
                __viaddmax_s16x2(from_above[direction], smoothness.fall[i + 1], word[kWords - 1 - i]);
        }
    }
}

/// Turns the sums that a pixel's messages start from into those messages, each with `ceiling` as its highest score.
template <int kWords>
__device__ void finish_messages(Scores<kWords> (&messages)[kDirections], int ceiling, const LaneGroup& group,
                                const Smoothness& smoothness) {
    unsigned highest[kDirections / 2];  // Opposite directions share a word, and so its shuffles.
#pragma unroll
    for (int axis = 0; axis < kDirections / 2; ++axis) {
        const unsigned first = messages[2 * axis].highest();
        const unsigned second = messages[2 * axis + 1].highest();
        highest[axis] = __vmaxu2(__byte_perm(first, second, 0x5410), __byte_perm(first, second, 0x7632));
    }
    group.all_to_all([&](auto other) {
#pragma unroll
        for (unsigned& word : highest) word = __vmaxu2(word, other(word));
    });
    spread(messages, group, smoothness);
#pragma unroll
    for (int axis = 0; axis < kDirections / 2; ++axis) {
        const __half2 excess = excess_over(highest[axis], ceiling);
        messages[2 * axis].lower_by(__low2half2(excess));
        messages[2 * axis + 1].lower_by(__high2half2(excess));
    }
}

/// Registers cannot be indexed by a variable, so each lane halves its words down to the one wanted.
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

/// The disparity of the first highest belief.
template <int kWords>
__device__ int choose(const Scores<kWords>& beliefs, const LaneGroup& group, DisparityRange range, bool subpixel) {
    // Keys count labels backwards, below the belief: first within a run, then within the range.
    Scores<kWords> keys;
#pragma unroll
    for (int i = 0; i < kWords; ++i) keys.word[i] = beliefs.word[i] * kWords + twice(kWords - 1 - i);
    const unsigned runs = keys.highest();
    const auto widen = [](unsigned key) { return key / kWords * kMaxDisparityCount + key % kWords; };
    unsigned key = max(widen(runs & 0xffff) + kWords, widen(runs >> 16));
    key += kMaxDisparityCount - (group.lane + 1) * Scores<kWords>::kLabels;
    group.all_to_all([&](auto other) { key = max(key, other(key)); });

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
