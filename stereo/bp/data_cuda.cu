// The data term of belief propagation on CUDA.
#include "core/cuda.hpp"
#include "stereo/bp/scores.cuh"
#include "stereo/cost/cost_images.cuh"

namespace midview::bp {
namespace {

constexpr int kWarps = 4;
constexpr int kRunPixels = 8;

/// The pixels of one row that a lane's labels pair with a run of kRunPixels left pixels.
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
            result.word[i] = twice(limit_) - (kCost == Cost::census ? costs : __vminu2(costs, twice(limit_)));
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

/// Brings the sum of a pixel's children back to bytes.
template <int kWords>
__device__ void store_coarse(Scores<kWords> sum, const Volume& coarse, const LaneGroup& group, int x, int y) {
    unsigned highest = sum.highest();
    group.all_to_all([&](auto other) { highest = __vmaxu2(highest, other(highest)); });
    sum.lower_by(excess_over(__vmaxu2(highest, __byte_perm(highest, 0, 0x1032)), kMostCost));
    if (x < coarse.size.width) share_of<kWords>(coarse, group, x, y) = sum.packed();
}

/// One group a run of the picture's pixels, whose labels meet mostly the same right pixels, so each is loaded once.
template <Cost kCost, int kWords, int kLevel>
__global__ void __launch_bounds__(kWarps* kWarpSize)
    score_kernel(const __grid_constant__ CostImages images, DisparityRange range, Volume data) {
    using Share = Scores<kWords>;
    const LaneGroup group(data.pixel_bytes / Share::kLabels);
    if (group.spare) return;
    const int x = (blockIdx.x * kWarps * LaneGroup::per_warp(group.lanes) + group.index) * kRunPixels;
    const int y = blockIdx.y;
    const int first_label = group.lane * Share::kLabels;
    const int real_labels = range.count() - first_label;
    if constexpr (kLevel == 0) {
        const RunPixels<kCost, kWords> run(images, x, y, range.min + first_label);
#pragma unroll
        for (int i = 0; i < kRunPixels; ++i) {
            const Packed<kWords> scores = without_padding(run.scores(i), real_labels).packed();
            if (x + i < images.size.width) share_of<kWords>(data, group, x + i, y) = scores;
        }
    } else {
        Share sums[kRunPixels / 2] = {};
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

/// One group a coarse pixel.
template <int kWords>
__global__ void __launch_bounds__(kWarps* kWarpSize) coarsen_kernel(Volume fine, Volume coarse) {
    const LaneGroup group(coarse.pixel_bytes / Scores<kWords>::kLabels);
    if (group.spare) return;
    const int x = blockIdx.x * kWarps * LaneGroup::per_warp(group.lanes) + group.index;
    const int y = blockIdx.y;
    Scores<kWords> sum{};
#pragma unroll
    for (int child = 0; child < 4; ++child) {
        const int fine_x = 2 * x + child % 2;
        const int fine_y = 2 * y + child / 2;
        Packed<kWords> scores{};
        if (fine_x < fine.size.width && fine_y < fine.size.height)
            scores = share_of<kWords>(fine, group, fine_x, fine_y);
        sum = sum + Scores<kWords>(scores);
    }
    store_coarse(sum, coarse, group, x, y);
}

/// For a kernel whose groups each fill `pixels` of a row.
dim3 grid_for(const Volume& volume, int pixels) {
    const int lanes = volume.pixel_bytes / (2 * words_per_lane(volume.pixel_bytes));
    return dim3(ceil_div(volume.size.width, kWarps * LaneGroup::per_warp(lanes) * pixels), volume.size.height);
}

template <int kWords, int kLevel>
auto score_kernel_for(Cost cost) {
    return cost == Cost::grey     ? score_kernel<Cost::grey, kWords, kLevel>
           : cost == Cost::colour ? score_kernel<Cost::colour, kWords, kLevel>
                                  : score_kernel<Cost::census, kWords, kLevel>;
}

template <int kWords>
auto score_kernel_for(Cost cost, int level) {
    return level == 0 ? score_kernel_for<kWords, 0>(cost) : score_kernel_for<kWords, 1>(cost);
}

}  // namespace

void score_pixels(const Device& device, const Problem& problem, int level, const Volume& data) {
    const Cost cost = problem.images.cost;
    const auto kernel = words_per_lane(data.pixel_bytes) == kFewWords ? score_kernel_for<kFewWords>(cost, level)
                                                                      : score_kernel_for<kManyWords>(cost, level);
    kernel<<<grid_for(data, kRunPixels >> level), kWarps * kWarpSize, 0, device.stream()>>>(problem.images,
                                                                                            problem.range, data);
    check_launch("the data term of belief propagation");
}

void coarsen(const Device& device, const Volume& fine, const Volume& coarse) {
    const auto kernel =
        words_per_lane(fine.pixel_bytes) == kFewWords ? coarsen_kernel<kFewWords> : coarsen_kernel<kManyWords>;
    kernel<<<grid_for(coarse, 1), kWarps * kWarpSize, 0, device.stream()>>>(fine, coarse);
    check_launch("the pyramid of belief propagation");
}

}  // namespace midview::bp
