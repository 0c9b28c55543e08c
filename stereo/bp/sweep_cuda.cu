// Belief propagation's iterations on CUDA, many in one pass over a level.
#include <algorithm>

#include "core/cuda.hpp"
#include "stereo/bp/pixel_update.cuh"

namespace midview::bp {
namespace {

struct Launch : Sweep {
    Smoothness smoothness;
    DisparityRange range;
    bool subpixel;
    ImageView<Disparity> map;
    int last_stage;  ///< And so how many pixels around its own a block must also update.
    int band_rows;
};

/// As many as the registers allow.
constexpr int most_warps(int words) {
    return words == kFewWords ? 20 : 12;
}

template <int kWords>
struct Inbox {
    Packed<kWords> data;
    Packed<kWords> from[kDirections];
};

/// The messages on their way from one stage to the next, in shared memory. For each stage and column there is the one
/// that it sent down, and the one that is crossing its left edge, either way.
template <int kWords>
class Relay {
public:
    __device__ Relay(const LaneGroup& group, int column, int columns)
        : lanes_(group.lanes), stage_size_((columns + 1) * 2 * group.lanes) {
        extern __shared__ uint4 shared[];
        slots_ = reinterpret_cast<Packed<kWords>*>(shared) + column * 2 * lanes_ + group.lane;
    }

    static std::size_t bytes(int labels, int columns, int stages) {
        return std::size_t(columns + 1) * 2 * labels * stages;
    }

    __device__ Packed<kWords>& left() const { return slots_[0]; }
    __device__ Packed<kWords>& down() const { return slots_[lanes_]; }
    __device__ Packed<kWords>& right() const { return slots_[2 * lanes_]; }
    __device__ void next_stage() { slots_ += stage_size_; }

private:
    Packed<kWords>* slots_;
    int lanes_;
    int stage_size_;
};

template <int kWords>
__device__ Packed<kWords> fetch_data(const Volume& data, const LaneGroup& group, int x, int y) {
    return share_of<kWords>(data, group, __vimin_s32_relu(x, data.size.width - 1),
                            __vimin_s32_relu(y, data.size.height - 1));
}

template <int kWords>
__device__ Inbox<kWords> fetch_first_stage(const Launch& launch, const LaneGroup& group, int x, int y) {
    Inbox<kWords> inbox{fetch_data<kWords>(launch.data, group, x, y)};
    const int shift = launch.first_iteration == 0;  // Then the source is the parent.
#pragma unroll
    for (int direction = 0; direction < kDirections; ++direction) {
        const unsigned from_x = x + step_x(direction);
        const unsigned from_y = y + step_y(direction);
        if (launch.source.bytes && from_x < launch.data.size.width && from_y < launch.data.size.height) {
            inbox.from[direction] =
                share_of<kWords>(launch.source, group, from_x >> shift, from_y >> shift, opposite(direction));
        }
    }
    return inbox;
}

/// A block sweeps down a band of a strip, a group of lanes to every two columns. At each step, stage t runs iteration
/// t on the row t behind, so all stages meet on columns of one parity. What a stage sends up, the next uses at once,
/// from registers; what it sends sideways waits one step, and what it sends down two. Blocks repeat a rim of their
/// neighbours' updates rather than communicate. To make the map, one more stage only chooses the last colour's labels.
template <int kWords, bool kMakesMap>
__global__ void __launch_bounds__(most_warps(kWords) * kWarpSize, 1)
    sweep_kernel(const __grid_constant__ Launch launch) {
    using Share = Scores<kWords>;
    const LaneGroup group(launch.data.pixel_bytes / Share::kLabels);
    if (group.spare) return;
    const Size size = launch.data.size;
    const int rim = launch.last_stage;
    const int columns = 2 * LaneGroup::per_warp(group.lanes) * (blockDim.x / kWarpSize);
    const int strip_x = blockIdx.x * (columns - 2 * rim) - rim;
    const int first_y = blockIdx.y * launch.band_rows;
    const int end_y = min(first_y + launch.band_rows, size.height);
    const auto column_at = [&](int step) { return 2 * group.index + ((strip_x + step + launch.first_iteration) & 1); };

    // Each stage's inputs are fetched while the one before it computes.
    Inbox<kWords> next = fetch_first_stage<kWords>(launch, group, strip_x + column_at(first_y - rim), first_y - rim);
    for (int step = first_y - rim; step < end_y + rim; ++step) {
        const int column = column_at(step);
        const int x = strip_x + column;
        const bool owns_column = column >= rim && column < columns - rim && x < size.width;
        const int last_stage = min(rim, (step - first_y + rim) / 2);  // Later ones cannot affect the band yet.
        Relay<kWords> relay(group, column, columns);
        Share from_below(next.from[kDown]);
#pragma unroll 1
        for (int stage = 0, y = step; stage <= last_stage; ++stage, --y, relay.next_stage()) {
            const Share data(next.data), from_above(next.from[kUp]), from_left(next.from[kLeft]),
                from_right(next.from[kRight]);
            const Share vertical = data + from_above + from_below;
            const Share horizontal = data + from_left + from_right;
            Share out[kDirections] = {horizontal + from_below, horizontal + from_above, vertical + from_right,
                                      vertical + from_left};
            // The last two stages leave the two colours as they end.
            const bool is_result = stage >= rim - 1 && owns_column && y >= first_y && y < end_y;
            if (kMakesMap && stage >= rim - 1) {
                const int disparity = choose(out[kUp] + from_above, group, launch.range, launch.subpixel);
                if (is_result && group.lane == 0) launch.map(x, y) = Disparity(disparity);
            }
            if (stage < last_stage) {
                next.data = fetch_data<kWords>(launch.data, group, x, y - 1);
                next.from[kUp] = relay.down();
                next.from[kLeft] = relay.left();
                next.from[kRight] = relay.right();
            } else {
                next = fetch_first_stage<kWords>(launch, group, strip_x + column_at(step + 1), step + 1);
                if (kMakesMap && stage == rim) break;
            }

            const bool inside = unsigned(x) < size.width && unsigned(y) < size.height;
            finish_messages(out, inside ? launch.smoothness.limit : 0, group, launch.smoothness);
            if (!kMakesMap && is_result) {
#pragma unroll
                for (int direction = 0; direction < kDirections; ++direction)
                    share_of<kWords>(launch.target, group, x, y, direction) = out[direction].packed();
            }
            from_below = out[kUp];
            if (stage < rim) {
                relay.down() = out[kDown].packed();
                relay.left() = out[kLeft].packed();
                relay.right() = out[kRight].packed();
            }
        }
        __syncthreads();
    }
}

/// How a sweep with `rim` stages after its first may be cut into blocks.
class Tiling {
public:
    Tiling(const Device& device, int labels, int rim) : info_(device.info()), labels_(labels), rim_(rim) {}

    int columns(int warps) const { return 2 * LaneGroup::per_warp(labels_ / (2 * words_per_lane(labels_))) * warps; }
    int owned_columns(int warps) const { return columns(warps) - 2 * rim_; }
    std::size_t shared_bytes(int warps) const { return Relay<kFewWords>::bytes(labels_, columns(warps), rim_); }

    int widest() const {
        int warps = most_warps(words_per_lane(labels_));
        while (warps > 0 && shared_bytes(warps) > info_.shared_memory_per_block) --warps;
        return warps;
    }

    int strips(Size size, int warps) const { return ceil_div(size.width, owned_columns(warps)); }
    /// One block for each multiprocessor, if the strips are no more than those.
    int band_rows(Size size, int warps) const {
        return ceil_div(size.height, std::max(info_.multiprocessors / strips(size, warps), 1));
    }

    /// The warps in a block that leave each multiprocessor the least work.
    int fastest(Size size) const {
        constexpr int kSchedulers = 4;
        constexpr int kStallsInWarps = 3;
        const auto time = [&](int warps) {
            const int waves = ceil_div(strips(size, warps), info_.multiprocessors);
            return waves * (band_rows(size, warps) + rim_) * (round_up(warps, kSchedulers) + kStallsInWarps);
        };
        int best = widest();
        for (int warps = best - 1; warps > 0 && owned_columns(warps) > 0; --warps) {
            if (time(warps) < time(best)) best = warps;
        }
        return best;
    }

private:
    const DeviceInfo& info_;
    int labels_;
    int rim_;
};

template <int kWords>
auto sweep_kernel_for(bool makes_map) {
    return makes_map ? sweep_kernel<kWords, true> : sweep_kernel<kWords, false>;
}

}  // namespace

bool can_fuse(const Device& device, int labels, int iterations) {
    const Tiling tiling(device, labels, iterations);
    return tiling.owned_columns(tiling.widest()) >= 2 * iterations;  // No more than half of a strip is rim.
}

void run_sweep(const Device& device, const Problem& problem, const Sweep& sweep) {
    const bool makes_map = !sweep.target.bytes;
    const int last_stage = makes_map ? sweep.iterations : sweep.iterations - 1;
    const Size size = sweep.data.size;
    const Tiling tiling(device, sweep.data.pixel_bytes, last_stage);
    const int warps = tiling.fastest(size);
    const Launch launch{sweep,      Smoothness(problem.settings), problem.range, problem.settings.subpixel, problem.map,
                        last_stage, tiling.band_rows(size, warps)};
    const auto kernel = words_per_lane(sweep.data.pixel_bytes) == kFewWords ? sweep_kernel_for<kFewWords>(makes_map)
                                                                            : sweep_kernel_for<kManyWords>(makes_map);
    MIDVIEW_CUDA_CHECK(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                            int(device.info().shared_memory_per_block)));
    const dim3 grid(tiling.strips(size, warps), ceil_div(size.height, launch.band_rows));
    kernel<<<grid, warps * kWarpSize, tiling.shared_bytes(warps), device.stream()>>>(launch);
    check_launch("a sweep of belief propagation");
}

}  // namespace midview::bp
