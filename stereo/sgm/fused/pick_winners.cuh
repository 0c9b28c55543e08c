// The sink of the rows' sweep, in which the last sums become disparities without being stored.
#pragma once

#include "stereo/sgm/fused/walk.cuh"

namespace midview::sgm::fused {

/// One chunk's total sums and winning keys, through which a warp hands each pixel to one lane.
template <int V>
struct GlTransfer {
    LaneCosts<V> sums[kChunk][kWarpSize];
    Key left[kChunk];
    Key right[kChunk];  ///< Of the right pixel that leaves the range there.
};

/// Takes the rows' sums, adds the other axes', and picks the winners. A left winner is one warp reduction. A right
/// pixel's best key slides through the labels, and so through the lanes, as the warp moves along.
template <bool Forward, int V, int StoredAxes, bool WithRight>
class PickWinners {
public:
    __device__ __forceinline__ PickWinners(const Workspace& work, const Winners& winners, int y,
                                           GlTransfer<V>& transfer)
        : work_(work), winners_(winners), y_(y), transfer_(transfer) {
        MIDVIEW_UNROLL
        for (int n = 0; n < V; ++n) {
            const int label = V * lane_ + n;
            labels_[n] = label < work.rules.range.count() ? label : kNoKey & 0xffff0000;
            sliding_[n] = kNoKey;
        }
    }

    __device__ __forceinline__ void begin(int column, int /*y*/) {
        MIDVIEW_UNROLL
        for (int axis = 0; axis < StoredAxes; ++axis) {
            const PackedCosts<V>* cells = sums_at<V>(work_, axis + 1, column, y_);
            MIDVIEW_UNROLL
            for (int i = 0; i < kChunk; ++i) stored_[axis][i] = cells[i * kWarpSize];
            const auto* two_chunks_on = cells + (Forward ? 2 : -2) * kChunk * kWarpSize + lane_ * (kChunk - 1);
            asm volatile("prefetch.global.L2 [%0];" ::"l"(two_chunks_on));
        }
    }

    __device__ __forceinline__ void take(int i, LaneCosts<V> sum) {
        MIDVIEW_UNROLL
        for (int axis = 0; axis < StoredAxes; ++axis) sum.add(stored_[axis][i]);
        transfer_.sums[i][lane_] = sum;
        Key keys[V];
        make_keys(sum, keys);
        Key least = keys[0];
        MIDVIEW_UNROLL
        for (int n = 1; n < V; ++n) least = min(least, keys[n]);
        transfer_.left[i] = warp_min(least);
        if (WithRight) slide_right_keys(i, keys);
    }

    __device__ __forceinline__ void end(int column) {
        __syncwarp();
        const int rival = work_.rules.uniqueness > 0 ? find_rivals() : sum_of(kNoKey);
        if (lane_ < kChunk) {
            const auto* sums = reinterpret_cast<const std::uint16_t*>(transfer_.sums[lane_]);
            const Key winner = transfer_.left[lane_];
            const Disparity disparity =
                work_.rules.disparity_of(winner, [&](int label) { return sums[LaneCosts<V>::half_index(label)]; });
            const int x = column + lane_ - work_.lead;
            if (x >= 0) winners_.left(x, y_) = work_.rules.is_unique(winner, rival) ? disparity : kUnknownDisparity;
            if (WithRight) offer_right(column + lane_, Forward ? kWarpSize * V - 1 : 0, transfer_.right[lane_]);
        }
        __syncwarp();
    }

    /// Offers the right pixels that are still in the range at the column where the warp stops.
    __device__ __forceinline__ void finish(int column) {
        MIDVIEW_UNROLL
        for (int n = 0; WithRight && n < V; ++n) {
            offer_right(column, V * lane_ + (Forward ? n : V - 1 - n), sliding_[n]);
        }
    }

private:
    __device__ __forceinline__ void make_keys(const LaneCosts<V>& sum, Key (&keys)[V]) const {
        MIDVIEW_UNROLL
        for (int r = 0; r < V / 2; ++r) {
            keys[r] = join_halves(sum.pair[r], labels_[r]);
            keys[r + V / 2] = (sum.pair[r] & 0xffff0000) | labels_[r + V / 2];
        }
    }

    __device__ __forceinline__ void slide_right_keys(int i, const Key (&keys)[V]) {
        constexpr int first_lane = Forward ? 0 : kWarpSize - 1;
        const Key leaving = sliding_[V - 1];
        Key entering = Forward ? __shfl_up_sync(kAllLanes, leaving, 1) : __shfl_down_sync(kAllLanes, leaving, 1);
        entering += lane_ == first_lane ? kNoKey : 0;  // An add fuses with the minimum below, and a select would not.
        MIDVIEW_UNROLL
        for (int n = 0; n < V; ++n) {
            const Key next = sliding_[n];
            sliding_[n] = min(keys[Forward ? n : V - 1 - n], entering);
            entering = next;
        }
        if (lane_ == kWarpSize - 1 - first_lane) transfer_.right[i] = sliding_[V - 1];
    }

    /// Several warps may reach the same right pixel, hence the atomic.
    __device__ __forceinline__ void offer_right(int column, int label, Key key) const {
        const int x = column - work_.lead - work_.rules.range.min - label;
        if (unsigned(x) < unsigned(work_.size.width)) atomicMin(&winners_.right_keys(x, y_), key);
    }

    /// In lane i, the least sum of pixel i that is not beside its winner.
    __device__ __forceinline__ int find_rivals() const {
        int own = 0;
#pragma unroll 1
        for (int i = 0; i < kChunk; ++i) {
            Key keys[V];
            make_keys(transfer_.sums[i][lane_], keys);
            Key rival = kNoKey;
            MIDVIEW_UNROLL
            for (int n = 0; n < V; ++n) {
                if (abs(V * lane_ + n - label_of(transfer_.left[i])) > 1) rival = min(rival, keys[n]);
            }
            rival = warp_min(rival);
            if (lane_ == i) own = sum_of(rival);
        }
        return own;
    }

    const Workspace& work_;
    const Winners& winners_;
    const int y_;
    const int lane_ = threadIdx.x;
    GlTransfer<V>& transfer_;
    Key labels_[V];   ///< A label past the range makes a key that cannot win.
    Key sliding_[V];  ///< In the order of sliding.
    PackedCosts<V> stored_[StoredAxes][kChunk];
};

}  // namespace midview::sgm::fused
