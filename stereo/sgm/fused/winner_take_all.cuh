// The fused engine's last pass. It aggregates along the rows, adds the other axes' sums and applies winner-take-all, so
// the total sums are never stored.
#pragma once

#include <algorithm>

#include "core/cuda.hpp"
#include "stereo/sgm/fused/aggregation.cuh"

namespace midview::sgm::fused {

/// One pixel's biased total sums for all lanes of a warp, in shared memory. A run is the V/2 consecutive labels that
/// one half of a lane's registers holds.
template <class S>
struct alignas(16) PixelTotals {
    static constexpr int kPairs = S::Costs::kPairs;
    static constexpr int kVectorWords = kPairs % 4 == 0 ? 4 : 2 - kPairs % 2;
    struct alignas(4 * kVectorWords) Vector {
        Word word[kVectorWords];
    };

    __device__ __forceinline__ void store(const typename S::Costs& sums) {
        MIDVIEW_UNROLL
        for (int n = 0; n < kPairs / kVectorWords; ++n)
            vectors[n][threadIdx.x] = reinterpret_cast<const Vector*>(&sums)[n];
        least_of_runs[threadIdx.x] = sums.least_of_halves();
    }

    __device__ __forceinline__ typename S::Costs of_lane(int lane) const {
        typename S::Costs sums;
        MIDVIEW_UNROLL
        for (int n = 0; n < kPairs / kVectorWords; ++n)
            reinterpret_cast<Vector*>(&sums)[n] = vectors[n][first_lane() + lane];
        return sums;
    }

    __device__ __forceinline__ int sum_at(unsigned label) const {
        const unsigned run = label / kPairs, r = label % kPairs;
        const Word* word = &vectors[r / kVectorWords][first_lane() + run / 2].word[r % kVectorWords];
        return reinterpret_cast<const std::uint16_t*>(word)[run % 2] - std::uint16_t(kBias);
    }

    /// Finds the run with the least sum, and then the label within it. Both searches use keys of 16 bits, two at once.
    __device__ __forceinline__ Key winner() const {
        constexpr Word kPlaces = 64;
        const auto keys = [](Word sums, int low_place, int high_place) {
            return (sums - kBias) * kPlaces + (high_place << 16 | low_place);
        };
        Word runs = ~0u;
        MIDVIEW_UNROLL
        for (int lane = 0; lane < S::kLanes; ++lane) {
            const Word* least = static_cast<const Word*>(__builtin_assume_aligned(least_of_runs + first_lane(), 16));
            runs = __vminu2(runs, keys(least[lane], 2 * lane, 2 * lane + 1));
        }
        const Word run = min(runs >> 16, runs & 0xffff) % kPlaces;
        const typename S::Costs sums = of_lane(run / 2);
        Word labels = ~0u;
        MIDVIEW_UNROLL
        for (int r = 0; r < kPairs; ++r) labels = __vminu2(labels, keys(sums.pair[r], r, r));
        const Word key = run % 2 == 0 ? labels & 0xffff : labels >> 16;
        return make_key(key / kPlaces, run * kPairs + key % kPlaces);
    }

    /// Returns the least sum that lies more than one label from the winner.
    __device__ __noinline__ int runner_up(int winner, int count) const {
        int least = sum_of(kNoKey);
        for (int first = 0; first < count; first += kPairs) {
            if (winner + 1 < first || winner - 1 >= first + kPairs) {
                const auto* runs = reinterpret_cast<const std::uint16_t*>(least_of_runs + first_lane());
                least = min(least, runs[first / kPairs] - std::uint16_t(kBias));
                continue;
            }
            for (int label = first; label < min(first + kPairs, count); ++label) {
                if (abs(label - winner) > 1) least = min(least, sum_at(label));
            }
        }
        return least;
    }

    __device__ static int first_lane() { return S::line() * S::kLanes; }

    Vector vectors[kPairs / kVectorWords][kWarpSize];
    Word least_of_runs[kWarpSize];
    Word padding[4];  ///< The lanes that read different pixels then use different banks.
};

/// The right pixels' best keys. As a warp moves along a row, a right pixel's key slides through the labels, and so
/// through the lanes, and is written when it leaves the range. Until then it holds the left column in place of the
/// label.
template <class S, class C>
class SlidingKeys {
public:
    __device__ __forceinline__ SlidingKeys(const Workspace& work, const Winners& winners, const HalfLine<S, C>& row)
        : work_(work), winners_(winners), row_(row) {
        MIDVIEW_UNROLL
        for (Key& key : keys_) key = ~0u;
    }

    __device__ __forceinline__ void take_chunk(int chunk, const PixelTotals<S>* totals, const CensusCosts<S>& census) {
        Key handicaps[V];
        MIDVIEW_UNROLL
        for (int label = 0; label < V; ++label) handicaps[label] = census.past_range[label] & kNoMatch;
        Key left_range = ~0u;
#pragma unroll 4
        for (int i = 0; i < S::kChunk; ++i) {
            const int x = row_.x(chunk, i);
            slide(totals[i].of_lane(S::lane()), x < work_.size.width ? x : kNoMatch, handicaps);
            const Key leaving = __shfl_sync(kAllLanes, keys_[V - 1], kLastLane, S::kLanes);
            if (S::lane() == i) left_range = leaving;
        }
        write(row_.x(chunk, S::lane()), kRightwards ? S::kLabels - 1 : 0, left_range);
    }

    /// Writes the keys that are still in the range after that chunk.
    __device__ __forceinline__ void finish(int chunk) const {
        MIDVIEW_UNROLL
        for (int n = 0; n < V; ++n) write(row_.x(chunk, S::kChunk - 1), V * S::lane() + label_at(n), keys_[n]);
    }

private:
    static constexpr int V = S::kLaneLabels;
    /// This is added to the keys of a column past the picture and of a label past the range.
    static constexpr Key kNoMatch = 0x20000000;
    static constexpr bool kRightwards = C::kX > 0;
    static constexpr int kLastLane = kRightwards ? S::kLanes - 1 : 0;

    __device__ static constexpr int label_at(int n) {
        return kRightwards ? n : V - 1 - n;
    }

    __device__ __forceinline__ void slide(const typename S::Costs& sums, Word column, const Key (&handicaps)[V]) {
        Key entering =
            kRightwards ? __shfl_up_sync(kAllLanes, keys_[V - 1], 1) : __shfl_down_sync(kAllLanes, keys_[V - 1], 1);
        if (S::lane() == S::kLanes - 1 - kLastLane) entering = ~0u;
        MIDVIEW_UNROLL
        for (int n = V - 1; n >= 0; --n) {
            const int label = label_at(n);
            const Word pair = sums.pair[label % (V / 2)];
            const Key key = label < V / 2 ? join_halves(pair, column) : (pair & 0xffff0000) | column;
            keys_[n] = __viaddmin_u32(key, handicaps[label], n == 0 ? entering : keys_[n - 1]);
        }
    }

    /// The update is atomic because several warps may reach the same right pixel.
    __device__ __forceinline__ void write(int column, int label, Key key) const {
        const int unshifted = column - label, x = unshifted - work_.config.range.min, y = row_.y();
        if (key < (kBias << 16) + kNoMatch && winners_.right_keys.contains(x, y))
            atomicMin(&winners_.right_keys(x, y), key - (kBias << 16) - unshifted);
    }

    const Workspace& work_;
    const Winners& winners_;
    const HalfLine<S, C>& row_;
    Key keys_[V];
};

/// The sink of aggregate_chunks() for the rows. A chunk's totals go to shared memory, and then each of its pixels has
/// one lane that finds the winner.
template <class S, class C>
class WinnerTakeAll {
public:
    __device__ __forceinline__ WinnerTakeAll(const Workspace& work, const Winners& winners, const HalfLine<S, C>& row,
                                             const CensusCosts<S>& census, PixelTotals<S>* totals)
        : right(work, winners, row), work_(work), winners_(winners), row_(row), census_(census), totals_(totals) {}

    __device__ __forceinline__ void load(int chunk) {
        MIDVIEW_UNROLL
        for (int i = S::kChunk - 1; i >= 0; --i) {
            columns_[i] = {};
            if (work_.axes() > kColumns) columns_[i] = row_.sums(work_, kColumns, chunk, i).load();
        }
    }

    __device__ __forceinline__ typename S::Costs begin_sums(int i, const typename S::Costs& inward) const {
        typename S::Costs sums{};
        sums.add(columns_[i]);
        MIDVIEW_UNROLL
        for (int r = 0; r < S::Costs::kPairs; ++r) sums.pair[r] += inward_weight_ * inward.pair[r];
        return sums;
    }

    __device__ __forceinline__ Word excess(Word inward_offset) const { return inward_weight_ * inward_offset - kBias; }

    /// Adds the diagonals' sums, for which no registers are left earlier.
    __device__ __forceinline__ void add_more(int chunk, typename S::Costs* sums) const {
        if (!work_.has_diagonals()) return;
        MIDVIEW_UNROLL
        for (const Axis axis : {kDiagonal, kAntidiagonal}) {
            MIDVIEW_UNROLL
            for (int i = 0; i < S::kChunk; ++i) sums[i].add(row_.sums(work_, axis, chunk, i).load());
            prefetch_into_cache(axis, min(chunk + 1, row_.chunks() - 1));
        }
    }

    __device__ __forceinline__ void take(int /*chunk*/, int i, const typename S::Costs& sums) {
        totals_[i].store(sums);
    }

    __device__ __forceinline__ void end(int chunk) {
        __syncwarp();
        if (work_.axes() > kColumns) prefetch_into_cache(kColumns, min(chunk + 2, row_.chunks() - 1));
        const int x = row_.x(chunk, S::lane()), y = row_.y();
        if (S::lane() < S::kChunk && winners_.left.contains(x, y)) {
            const Config& config = work_.config;
            const PixelTotals<S>& totals = totals_[S::lane()];
            const Key winner = totals.winner();
            const bool unique = config.uniqueness == 0 ||
                                config.is_unique(winner, totals.runner_up(label_of(winner), config.range.count()));
            const Disparity disparity = config.disparity_of(winner, [&](int label) { return totals.sum_at(label); });
            winners_.left(x, y) = unique ? disparity : kUnknownDisparity;
        }
        if (!winners_.right_keys.empty()) right.take_chunk(chunk, totals_, census_);
        __syncwarp();
    }

    SlidingKeys<S, C> right;

private:
    /// Each lane asks the L2 cache for its share of a chunk's cells.
    __device__ __forceinline__ void prefetch_into_cache(int axis, int chunk) const {
        const unsigned byte = S::lane() * S::kChunk * sizeof(typename S::Packed);
        const std::size_t cell = work_.cell_index(row_.x(chunk, byte / S::kCellBytes), row_.row(0, 0));
        asm volatile("prefetch.global.L2 [%0];" ::"l"(work_.cells[axis] + cell * S::kCellBytes + byte % S::kCellBytes));
    }

    const Workspace& work_;
    const Winners& winners_;
    const HalfLine<S, C>& row_;
    const CensusCosts<S>& census_;
    PixelTotals<S>* totals_;
    /// This is 0 for a single path. The shuffle keeps the compiler from turning the multiplication into selects.
    const Word inward_weight_ = uniform(work_.config.paths > 1);
    typename S::Packed columns_[S::kChunk];
};

/// Finds the winners of the chunks from `begin` to before `end` of a warp's half rows. A segment that does not start at
/// the middle first waits for the path's state from the warp that has the chunks before it.
template <class S, class C>
__device__ __forceinline__ void finish_segment(const Workspace& work, const Winners& winners, int rows, int begin,
                                               int end, PixelTotals<S>* totals) {
    const HalfLine<S, C> row(work, rows);
    end = min(end, row.chunks());
    if (begin >= end) return;
    volatile int& frontier_ready = work.frontier_ready[2 * rows + (C::kX > 0)];
    if (begin > 0) {
        while (!__all_sync(kAllLanes, frontier_ready)) __nanosleep(200);
        __threadfence();
    }
    const CensusCosts<S> census(work);
    WinnerTakeAll<S, C> sink(work, winners, row, census, totals);
    const typename S::Packed reached = aggregate_chunks(work, row, begin, end, census, sink);
    if (end < row.chunks()) {
        row.frontier(work).store(reached);
        __threadfence();
        __syncwarp();
        if (threadIdx.x == 0) frontier_ready = 1;
    }
    if (!winners.right_keys.empty()) sink.right.finish(end - 1);
}

/// How the half rows of one direction are shared out. They are laid end to end.
struct Shares {
    int halves;
    int half_chunks;  ///< The most chunks that a half has.
    int warp_chunks;  ///< Each warp takes this many, which is at least a half.
    int blocks;
};

/// This is as many blocks as the registers allow on a multiprocessor. The shared memory of sm_75 holds only one.
inline constexpr int kResidentRowBlocks = 2;

/// Returns this block's ticket: its number among the rightward blocks, or that number plus `blocks` among the leftward.
/// The instruction cache holds the code of only one direction, so blocks prefer that of their multiprocessor.
__device__ inline int take_ticket(const Workspace& work, int blocks) {
    unsigned multiprocessor = 0;
    asm("mov.u32 %0, %%smid;" : "=r"(multiprocessor));
    const int preferred = work.config.paths > 1 && multiprocessor / 2 % 2 == 1;
    const int number = atomicAdd(&work.tickets[preferred], 1);
    return number < blocks ? preferred * blocks + number
                           : !preferred * blocks + atomicAdd(&work.tickets[!preferred], 1);
}

/// With one warp for each half, a few rows too many would add to the load of some schedulers, and so to the time. A
/// warp therefore takes an equal share of all chunks, and works through its segments last to first. The segment that
/// the next warp needs thus comes first and never waits, and the segment that needs the previous warp comes last.
///
/// CUDA promises neither that all blocks are resident at once nor that they start in order. It does promise that every
/// thread of a block that has started makes progress (libcu++, "Execution model"). Blocks therefore take their shares
/// in the order in which they start, by a ticket, and not by blockIdx. The warp that another one waits for is then
/// always in a block that has started, however few blocks fit beside other streams or processes.
template <class S>
__global__ void __launch_bounds__(kWarpSize* kBlockWarps, kResidentRowBlocks)
    winner_take_all_kernel(const __grid_constant__ Workspace work, const __grid_constant__ Winners winners,
                           Shares shares) {
    __shared__ PixelTotals<S> totals[kBlockWarps][S::kChunk];
    __shared__ int ticket;
    if (threadIdx.x == 0 && threadIdx.y == 0) ticket = take_ticket(work, shares.blocks);
    __syncthreads();
    const bool rightwards = uniform(ticket) < shares.blocks;
    const int first = uniform(ticket % shares.blocks * kBlockWarps + threadIdx.y) * shares.warp_chunks;
    const int last_half = min((first + shares.warp_chunks - 1) / shares.half_chunks, shares.halves - 1);
#pragma unroll 1
    for (int half = last_half; half >= first / shares.half_chunks; --half) {
        const int begin = first - half * shares.half_chunks, end = begin + shares.warp_chunks;
        if (rightwards) {
            finish_segment<S, Rightwards>(work, winners, half, max(begin, 0), end, totals[threadIdx.y]);
        } else {
            finish_segment<S, Leftwards>(work, winners, half, max(begin, 0), end, totals[threadIdx.y]);
        }
    }
}

/// Writes the winners. It must follow the rows' checkpoint pass and the passes of all other axes.
template <class S>
void winner_take_all_pass(const Device& device, const Workspace& work, const Winners& winners) {
    const int directions = work.config.paths == 1 ? 1 : 2;
    Shares shares{};
    shares.halves = warps_for<S>(work, kRows);
    shares.half_chunks = ceil_div(ceil_div(work.size.width, S::kChunk), directions);
    // Every scheduler gets the same number of warps, which is raised only if it would be loaded by a quarter or more.
    const int schedulers = std::max(device.info().multiprocessors / directions, 1) * kBlockWarps;
    const int warps = schedulers * std::clamp((shares.halves + 3 * schedulers / 4) / schedulers, 1, kResidentRowBlocks);
    const int all_chunks = shares.halves * shares.half_chunks;
    shares.warp_chunks = std::max(shares.half_chunks, ceil_div(all_chunks, warps));
    shares.blocks = ceil_div(all_chunks, shares.warp_chunks * kBlockWarps);
    winner_take_all_kernel<S>
        <<<directions * shares.blocks, dim3(kWarpSize, kBlockWarps), 0, device.stream()>>>(work, winners, shares);
    check_launch("sgm::winner_take_all_pass");
}

}  // namespace midview::sgm::fused
