// Belief propagation on CUDA: the kernels of the data term, the kernel that passes messages, and their order. The
// volumes hold scores in place of costs, in the layout that scores.cuh describes.
#include <algorithm>

#include "core/cuda.hpp"
#include "stereo/bp/scores.cuh"

namespace midview::bp {
namespace {

constexpr int kWarps = 4;
constexpr int kRunPixels = 8;

/// A run of kRunPixels left pixels, and the right pixels that a lane's labels pair with them, in registers.
template <Cost kCost, int kWords>
class RunPixels {
public:
    __device__ RunPixels(const CostImages& images, int x, int y, int first_disparity) : limit_(images.limit) {
#pragma unroll
        for (int i = 0; i < kRunPixels; ++i) left_[i] = load_pixel<kCost, Side::left>(images, x + i, y);
#pragma unroll
        for (int i = 0; i < kRightPixels; ++i) {
            const int column = x + kRunPixels - 1 - first_disparity - i;
            const bool neutral = kCost == Cost::census && unsigned(column) >= images.size.width;
            right_[i] = neutral ? (1u << kNeutralCensusCost) - 1 : load_pixel<kCost, Side::right>(images, column, y);
            inside_[i] = neutral ? 0 : ~0u;
        }
    }

    __device__ Scores<kWords> scores(int pixel) const {
        Scores<kWords> result;
#pragma unroll
        for (int i = 0; i < kWords; ++i) {
            const unsigned costs = cost(pixel, i) + 65536 * cost(pixel, i + kWords);
            result.word[i] =
                both_halves(limit_) - (kCost == Cost::census ? costs : __vminu2(costs, both_halves(limit_)));
        }
        return result;
    }

private:
    static constexpr int kRightPixels = kRunPixels + Scores<kWords>::kLabels - 1;

    __device__ unsigned cost(int pixel, int label) const {
        const int i = kRunPixels - 1 - pixel + label;
        return kCost == Cost::census ? census_distance(left_[pixel] & inside_[i], right_[i])
                                     : __vsadu4(left_[pixel], right_[i]);
    }

    int limit_;
    unsigned left_[kRunPixels];
    unsigned right_[kRightPixels];
    unsigned inside_[kRightPixels];
};

/// Zeroes the scores of the labels from `count` on.
template <int kWords>
__device__ Scores<kWords> without_padding(Scores<kWords> scores, int count) {
#pragma unroll
    for (int i = 0; i < kWords; ++i) scores.word[i] &= i + kWords < count ? ~0u : i < count ? 0xffffu : 0;
    return scores;
}

/// Normalises the sum of a pixel's children so that it fits in bytes, and stores it.
template <int kWords>
__device__ void store_coarse(Scores<kWords> sum, const Volume& coarse, const LaneGroup& group, int x, int y) {
    unsigned highest = sum.highest();
    group.all_reduce([&](auto other) { highest = max_scores(highest, other(highest)); });
    sum.lower_by(excess_over(max_scores(highest, __byte_perm(highest, 0, 0x1032)), kMaxCost));
    if (x < coarse.size.width) lane_bytes<kWords>(coarse, group, x, y) = sum.packed();
}

/// Computes the data term of level 0 or 1. Each group of lanes takes a run of the picture's pixels. Their labels pair
/// with mostly the same right pixels, so a lane loads each of those once.
template <Cost kCost, int kWords, int kLevel>
__global__ void __launch_bounds__(kWarps* kWarpSize)
    data_term_kernel(const __grid_constant__ CostImages images, DisparityRange range, Volume data) {
    using LaneScores = Scores<kWords>;
    const LaneGroup group(data.pixel_bytes / LaneScores::kLabels);
    if (group.idle) return;
    const int x = (blockIdx.x * kWarps * LaneGroup::per_warp(group.lanes) + group.index) * kRunPixels;
    const int y = blockIdx.y;
    const int first_label = group.lane * LaneScores::kLabels;
    const int real_labels = range.count() - first_label;
    if constexpr (kLevel == 0) {
        const RunPixels<kCost, kWords> run(images, x, y, range.min + first_label);
#pragma unroll
        for (int i = 0; i < kRunPixels; ++i) {
            const Packed<kWords> scores = without_padding(run.scores(i), real_labels).packed();
            if (x + i < images.size.width) lane_bytes<kWords>(data, group, x + i, y) = scores;
        }
    } else {
        LaneScores sums[kRunPixels / 2] = {};
#pragma unroll 1
        for (int row = 2 * y; row < min(2 * y + 2, images.size.height); ++row) {
            const RunPixels<kCost, kWords> run(images, x, row, range.min + first_label);
#pragma unroll
            for (int i = 0; i < kRunPixels; ++i) {
                if (i % 2 == 0 || x + i < images.size.width) sums[i / 2] = sums[i / 2] + run.scores(i);
            }
        }
#pragma unroll
        for (int i = 0; i < kRunPixels / 2; ++i) {
            store_coarse(without_padding(sums[i], real_labels), data, group, x / 2 + i, y);
        }
    }
}

/// Each group of lanes sums the four children of one coarse pixel.
template <int kWords>
__global__ void __launch_bounds__(kWarps* kWarpSize) coarsen_kernel(Volume fine, Volume coarse) {
    const LaneGroup group(coarse.pixel_bytes / Scores<kWords>::kLabels);
    if (group.idle) return;
    const int x = blockIdx.x * kWarps * LaneGroup::per_warp(group.lanes) + group.index;
    const int y = blockIdx.y;
    Scores<kWords> sum{};
#pragma unroll
    for (int child = 0; child < 4; ++child) {
        const int fine_x = 2 * x + child % 2;
        const int fine_y = 2 * y + child / 2;
        Packed<kWords> scores{};
        if (fine_x < fine.size.width && fine_y < fine.size.height)
            scores = lane_bytes<kWords>(fine, group, fine_x, fine_y);
        sum = sum + Scores<kWords>(scores);
    }
    store_coarse(sum, coarse, group, x, y);
}

/// Returns the grid of a kernel whose groups each fill `pixels` pixels of a row.
dim3 grid_for(const Volume& volume, int pixels) {
    const int lanes = volume.pixel_bytes / (2 * words_per_lane(volume.pixel_bytes));
    return dim3(ceil_div(volume.size.width, kWarps * LaneGroup::per_warp(lanes) * pixels), volume.size.height);
}

template <int kWords, int kLevel>
auto data_term_kernel_for(Cost cost) {
    return cost == Cost::grey     ? data_term_kernel<Cost::grey, kWords, kLevel>
           : cost == Cost::colour ? data_term_kernel<Cost::colour, kWords, kLevel>
                                  : data_term_kernel<Cost::census, kWords, kLevel>;
}

template <int kWords>
auto data_term_kernel_for(Cost cost, int level) {
    return level == 0 ? data_term_kernel_for<kWords, 0>(cost) : data_term_kernel_for<kWords, 1>(cost);
}

/// Fills the data term of level 0 or 1 from the pictures.
void compute_data_term(const Device& device, const Problem& problem, int level, const Volume& data) {
    const Cost cost = problem.images.cost;
    const auto kernel = words_per_lane(data.pixel_bytes) == kNarrowLaneWords
                            ? data_term_kernel_for<kNarrowLaneWords>(cost, level)
                            : data_term_kernel_for<kWideLaneWords>(cost, level);
    kernel<<<grid_for(data, kRunPixels >> level), kWarps * kWarpSize, 0, device.stream()>>>(problem.images,
                                                                                            problem.range, data);
    check_launch("the data term of belief propagation");
}

/// Fills the data term of a higher level from that of the level below.
void coarsen(const Device& device, const Volume& fine, const Volume& coarse) {
    const auto kernel = words_per_lane(fine.pixel_bytes) == kNarrowLaneWords ? coarsen_kernel<kNarrowLaneWords>
                                                                             : coarsen_kernel<kWideLaneWords>;
    kernel<<<grid_for(coarse, 1), kWarps * kWarpSize, 0, device.stream()>>>(fine, coarse);
    check_launch("the pyramid of belief propagation");
}

/// The consecutive iterations on one level that one launch runs.
struct Sweep {
    Volume data;
    Volume source;  ///< The messages to start from: the level's own, its parent's, or none.
    Volume target;  ///< The volume for the last two iterations' messages. With null bytes, the map is written.
    int first_iteration;
    int iterations;  ///< This must be 1 if the source is the target.
};

struct SweepArguments : Sweep {
    Smoothness smoothness;
    DisparityRange range;
    bool subpixel;
    ImageView<Disparity> map;
    int last_stage;  ///< This is also the width of the halo that a block updates around its own pixels.
    int band_rows;
};

/// Returns as many warps as the registers allow.
constexpr int max_warps(int words) {
    return words == kNarrowLaneWords ? 20 : 12;
}

template <int kWords>
struct PixelInputs {
    Packed<kWords> data;
    Packed<kWords> from[kDirections];
};

/// The messages on their way from one stage to the next, in shared memory. Each stage and column has two slots: one for
/// the message that it sent down, and one for the message that crosses its left edge in either direction.
template <int kWords>
class MessageBuffer {
public:
    __device__ MessageBuffer(const LaneGroup& group, int column, int columns)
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
    return lane_bytes<kWords>(data, group, __vimin_s32_relu(x, data.size.width - 1),
                              __vimin_s32_relu(y, data.size.height - 1));
}

template <int kWords>
__device__ PixelInputs<kWords> fetch_first_stage(const SweepArguments& args, const LaneGroup& group, int x, int y) {
    PixelInputs<kWords> inputs{fetch_data<kWords>(args.data, group, x, y)};
    const int shift = args.first_iteration == 0;  // The first iteration reads the parent level.
#pragma unroll
    for (int direction = 0; direction < kDirections; ++direction) {
        const unsigned from_x = x + step_x(direction);
        const unsigned from_y = y + step_y(direction);
        if (args.source.bytes && from_x < args.data.size.width && from_y < args.data.size.height) {
            inputs.from[direction] =
                lane_bytes<kWords>(args.source, group, from_x >> shift, from_y >> shift, opposite(direction));
        }
    }
    return inputs;
}

/// A block sweeps down a band of rows in a strip of columns, with one group of lanes for every two columns. At each
/// step, stage t runs iteration t on the row that is t rows behind, so all stages work on columns of one parity. The
/// next stage uses an upward message at once, from registers. A sideways message waits one step and a downward one two
/// steps. Blocks do not communicate, so each repeats its neighbours' updates in a halo. When the kernel makes the map,
/// one more stage runs winner-take-all for the checkerboard's other colour.
template <int kWords, bool kMakesMap>
__global__ void __launch_bounds__(max_warps(kWords) * kWarpSize, 1)
    sweep_kernel(const __grid_constant__ SweepArguments args) {
    using LaneScores = Scores<kWords>;
    const LaneGroup group(args.data.pixel_bytes / LaneScores::kLabels);
    if (group.idle) return;
    const Size size = args.data.size;
    const int halo = args.last_stage;
    const int columns = 2 * LaneGroup::per_warp(group.lanes) * (blockDim.x / kWarpSize);
    const int strip_x = blockIdx.x * (columns - 2 * halo) - halo;
    const int first_y = blockIdx.y * args.band_rows;
    const int end_y = min(first_y + args.band_rows, size.height);
    const auto column_at = [&](int step) { return 2 * group.index + ((strip_x + step + args.first_iteration) & 1); };

    // Each stage's inputs are fetched while the one before it computes.
    PixelInputs<kWords> next =
        fetch_first_stage<kWords>(args, group, strip_x + column_at(first_y - halo), first_y - halo);
    for (int step = first_y - halo; step < end_y + halo; ++step) {
        const int column = column_at(step);
        const int x = strip_x + column;
        const bool owns_column = column >= halo && column < columns - halo && x < size.width;
        const int last_stage = min(halo, (step - first_y + halo) / 2);  // Later stages cannot affect the band yet.
        MessageBuffer<kWords> buffer(group, column, columns);
        LaneScores from_below(next.from[kDown]);
#pragma unroll 1
        for (int stage = 0, y = step; stage <= last_stage; ++stage, --y, buffer.next_stage()) {
            const LaneScores data(next.data), from_above(next.from[kUp]), from_left(next.from[kLeft]),
                from_right(next.from[kRight]);
            const LaneScores vertical = data + from_above + from_below;
            const LaneScores horizontal = data + from_left + from_right;
            LaneScores out[kDirections] = {horizontal + from_below, horizontal + from_above, vertical + from_right,
                                           vertical + from_left};
            // The last two stages give the final values of the checkerboard's two colours.
            const bool is_result = stage >= halo - 1 && owns_column && y >= first_y && y < end_y;
            if (kMakesMap && stage >= halo - 1) {
                const int disparity = winner_take_all(out[kUp] + from_above, group, args.range, args.subpixel);
                if (is_result && group.lane == 0) args.map(x, y) = Disparity(disparity);
            }
            if (stage < last_stage) {
                next.data = fetch_data<kWords>(args.data, group, x, y - 1);
                next.from[kUp] = buffer.down();
                next.from[kLeft] = buffer.left();
                next.from[kRight] = buffer.right();
            } else {
                next = fetch_first_stage<kWords>(args, group, strip_x + column_at(step + 1), step + 1);
                if (kMakesMap && stage == halo) break;
            }

            const bool inside = unsigned(x) < size.width && unsigned(y) < size.height;
            finish_messages(out, inside ? args.smoothness.limit : 0, group, args.smoothness);
            if (!kMakesMap && is_result) {
#pragma unroll
                for (int direction = 0; direction < kDirections; ++direction)
                    lane_bytes<kWords>(args.target, group, x, y, direction) = out[direction].packed();
            }
            from_below = out[kUp];
            if (stage < halo) {
                buffer.down() = out[kDown].packed();
                buffer.left() = out[kLeft].packed();
                buffer.right() = out[kRight].packed();
            }
        }
        __syncthreads();
    }
}

/// The division into blocks of a sweep that has `halo` stages after its first.
class Tiling {
public:
    Tiling(const Device& device, int labels, int halo) : info_(device.info()), labels_(labels), halo_(halo) {}

    int columns(int warps) const { return 2 * LaneGroup::per_warp(labels_ / (2 * words_per_lane(labels_))) * warps; }
    int owned_columns(int warps) const { return columns(warps) - 2 * halo_; }
    std::size_t shared_bytes(int warps) const {
        return MessageBuffer<kNarrowLaneWords>::bytes(labels_, columns(warps), halo_);
    }

    int max_block_warps() const {
        int warps = max_warps(words_per_lane(labels_));
        while (warps > 0 && shared_bytes(warps) > info_.shared_memory_per_block) --warps;
        return warps;
    }

    int strips(Size size, int warps) const { return ceil_div(size.width, owned_columns(warps)); }
    /// Returns the band height that gives each multiprocessor one block, unless there are more strips than that.
    int band_rows(Size size, int warps) const {
        return ceil_div(size.height, std::max(info_.multiprocessors / strips(size, warps), 1));
    }

    /// Returns the number of warps in a block that leaves each multiprocessor the least work.
    int best_block_warps(Size size) const {
        constexpr int kSchedulers = 4;
        constexpr int kStallsInWarps = 3;
        const auto time = [&](int warps) {
            const int waves = ceil_div(strips(size, warps), info_.multiprocessors);
            return waves * (band_rows(size, warps) + halo_) * (round_up(warps, kSchedulers) + kStallsInWarps);
        };
        int best = max_block_warps();
        for (int warps = best - 1; warps > 0 && owned_columns(warps) > 0; --warps) {
            if (time(warps) < time(best)) best = warps;
        }
        return best;
    }

private:
    const DeviceInfo& info_;
    int labels_;
    int halo_;
};

template <int kWords>
auto sweep_kernel_for(bool makes_map) {
    return makes_map ? sweep_kernel<kWords, true> : sweep_kernel<kWords, false>;
}

/// Returns whether it pays to run all of a level's iterations in one sweep. A sweep of one iteration always fits.
bool can_fuse(const Device& device, int labels, int iterations) {
    const Tiling tiling(device, labels, iterations);
    return tiling.owned_columns(tiling.max_block_warps()) >= 2 * iterations;  // At most half of a strip is halo.
}

void run_sweep(const Device& device, const Problem& problem, const Sweep& sweep) {
    const bool makes_map = !sweep.target.bytes;
    const int last_stage = makes_map ? sweep.iterations : sweep.iterations - 1;
    const Size size = sweep.data.size;
    const Tiling tiling(device, sweep.data.pixel_bytes, last_stage);
    const int warps = tiling.best_block_warps(size);
    const SweepArguments args{
        sweep,      Smoothness(problem.settings), problem.range, problem.settings.subpixel, problem.map,
        last_stage, tiling.band_rows(size, warps)};
    const auto kernel = words_per_lane(sweep.data.pixel_bytes) == kNarrowLaneWords
                            ? sweep_kernel_for<kNarrowLaneWords>(makes_map)
                            : sweep_kernel_for<kWideLaneWords>(makes_map);
    MIDVIEW_CUDA_CHECK(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                            int(device.info().shared_memory_per_block)));
    const dim3 grid(tiling.strips(size, warps), ceil_div(size.height, args.band_rows));
    kernel<<<grid, warps * kWarpSize, tiling.shared_bytes(warps), device.stream()>>>(args);
    check_launch("a sweep of belief propagation");
}

VolumePyramid lay_out(const Device& device, std::byte* storage, Size size, int disparities,
                      const BpSettings& settings) {
    const int labels = padded_labels(disparities);
    return {storage, size, labels, settings.levels, !can_fuse(device, labels, settings.iterations)};
}

void run_level(const Device& device, const Problem& problem, const VolumePyramid& pyramid, int level) {
    const Volume& data = pyramid.data[level];
    const Volume& messages = pyramid.messages[level];
    const int iterations = problem.settings.iterations;
    const int per_sweep = can_fuse(device, data.pixel_bytes, iterations) ? iterations : 1;
    for (int first = 0; first < iterations; first += per_sweep) {
        const bool makes_map = level == 0 && first + per_sweep == iterations;
        const Volume& source = first == 0 ? pyramid.messages[level + 1] : messages;
        run_sweep(device, problem, {data, source, makes_map ? Volume{} : messages, first, per_sweep});
    }
}

}  // namespace

std::size_t bytes_on_cuda(const Device& device, Size size, int disparities, const BpSettings& settings) {
    return lay_out(device, nullptr, size, disparities, settings).total_bytes;
}

void solve_on_cuda(const Device& device, const Problem& problem, std::byte* storage) {
    const VolumePyramid pyramid = lay_out(device, storage, problem.map.size(), problem.range.count(), problem.settings);
    const int levels = problem.settings.levels;
    if (levels > 1) compute_data_term(device, problem, 1, pyramid.data[1]);
    for (int level = 2; level < levels; ++level) coarsen(device, pyramid.data[level - 1], pyramid.data[level]);
    for (int level = levels - 1; level > 0; --level) run_level(device, problem, pyramid, level);
    compute_data_term(device, problem, 0, pyramid.data[0]);
    run_level(device, problem, pyramid, 0);
}

}  // namespace midview::bp
