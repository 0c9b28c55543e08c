#include "core/cuda.hpp"
#include "stereo/sgm/engines.hpp"
#include "stereo/sgm/lane_path.cuh"

namespace midview::sgm {
namespace {

constexpr int kBlockWarps = 4;

/// The first pixels of a path's lines, which are those whose predecessor lies outside the picture. Whole rows of them
/// come first, and then the ends of the other rows.
struct LineStarts {
    Size size;
    Step step;

    __host__ __device__ int rows() const { return min(abs(step.y), size.height); }
    __host__ __device__ int columns() const { return min(abs(step.x), size.width); }
    __host__ __device__ int count() const { return rows() * size.width + (size.height - rows()) * columns(); }

    __device__ int2 operator[](int line) const {
        const int rest = line - rows() * size.width;
        const int x = rest < 0 ? line % size.width : rest % columns();
        const int y = rest < 0 ? line / size.width : rows() + rest / columns();
        return {step.x < 0 ? size.width - 1 - x : x, step.y < 0 ? size.height - 1 - y : y};
    }
};

/// What a lane reads of one pixel. The costs are in label order.
template <int V>
struct Cells {
    PackedCosts<V> costs;
    LaneCosts<V> sums;
    int grey;
};

template <int V>
__device__ LaneCosts<V> pair_up(const PackedCosts<V>& in_order) {
    LaneCosts<V> paired;
    MIDVIEW_UNROLL
    for (int r = 0; r < V / 2; ++r) {
        const int high = r + V / 2;
        const Word selector = r % 4 + ((4 + high % 4) << 8);
        paired.pair[r] = __byte_perm(in_order.word[r / 4], in_order.word[high / 4], selector) & 0x00ff00ff;
    }
    return paired;
}

/// Adds one path to the sums. Each warp follows one line, with V labels in a lane, and fetches each pixel a step early
/// to hide the memory's latency.
template <int V>
__global__ void __launch_bounds__(kWarpSize* kBlockWarps)
    add_path(ImageView<const Grey> grey, Config config, LineStarts starts, CostVolume costs, SumVolume sums,
             bool first) {
    const int line = blockIdx.x * kBlockWarps + threadIdx.y;
    if (line >= starts.count()) return;
    const int label = V * threadIdx.x;
    const bool stored = label < costs.pitch;
    const auto fetch = [&](int2 at) {
        Cells<V> cells{};
        MIDVIEW_UNROLL
        for (Word& word : cells.costs.word) word = kMaxVolumeCost * 0x01010101;
        if (!grey.contains(at.x, at.y)) return cells;
        if (stored) cells.costs = *reinterpret_cast<const PackedCosts<V>*>(costs.at(at.x, at.y) + label);
        if (stored && !first) cells.sums = *reinterpret_cast<const LaneCosts<V>*>(sums.at(at.x, at.y) + label);
        cells.grey = grey(at.x, at.y);
        return cells;
    };

    LanePath<kWarpSize, V> path;
    int2 at = starts[line];
    Cells<V> next = fetch(at);
    for (int last_grey = 0; grey.contains(at.x, at.y);) {
        Cells<V> cells = next;
        const int2 following = {at.x + starts.step.x, at.y + starts.step.y};
        next = fetch(following);
        const int extra = config.jump_penalty(abs(cells.grey - last_grey)) - config.p1;
        const Word offset = path.advance(pair_up(cells.costs), config.p1 * kBothHalves, extra * kBothHalves);
        MIDVIEW_UNROLL
        for (int r = 0; r < V / 2; ++r) cells.sums.pair[r] += path.costs().pair[r] - offset;
        if (stored) *reinterpret_cast<LaneCosts<V>*>(sums.at(at.x, at.y) + label) = cells.sums;
        path.rebase();
        last_grey = cells.grey;
        at = following;
    }
}

/// Each warp finds the winner of one pixel, and its lanes stride over the labels.
template <int V>
__global__ void __launch_bounds__(kWarpSize* kBlockWarps)
    winner_take_all(SumVolume sums, Config config, Winners winners) {
    const int x = blockIdx.x * kBlockWarps + threadIdx.y;
    const int y = blockIdx.y;
    if (x >= sums.width) return;
    const auto sum_at = [cells = sums.at(x, y)](int label) -> int { return cells[LaneCosts<V>::half_index(label)]; };

    Key winner = kNoKey;
    for (int label = threadIdx.x; label < config.range.count(); label += kWarpSize) {
        const Key key = make_key(sum_at(label), label);
        winner = min(winner, key);
        const int right_x = x - config.range.min - label;
        if (winners.right_keys.contains(right_x, y)) atomicMin(&winners.right_keys(right_x, y), key);
    }
    winner = warp_min(winner);

    unsigned runner_up = sum_of(kNoKey);
    for (int label = threadIdx.x; config.uniqueness > 0 && label < config.range.count(); label += kWarpSize) {
        if (abs(label - label_of(winner)) > 1) runner_up = min(runner_up, unsigned(sum_at(label)));
    }
    const bool unique = config.is_unique(winner, int(warp_min(runner_up)));
    if (threadIdx.x == 0) winners.left(x, y) = unique ? config.disparity_of(winner, sum_at) : kUnknownDisparity;
}

template <int V>
void aggregate(const Device& device, ImageView<const Grey> grey, const Config& config, CostVolume costs, SumVolume sums,
               const Winners& winners) {
    const dim3 block(kWarpSize, kBlockWarps);
    for (int path = 0; path < config.paths; ++path) {
        const LineStarts starts{grey.size(), path_step(path)};
        add_path<V><<<ceil_div(starts.count(), kBlockWarps), block, 0, device.stream()>>>(grey, config, starts, costs,
                                                                                          sums, path == 0);
        check_launch("sgm::add_path");
    }
    winner_take_all<V>
        <<<dim3(ceil_div(grey.width, kBlockWarps), grey.height), block, 0, device.stream()>>>(sums, config, winners);
    check_launch("sgm::winner_take_all");
}

}  // namespace

void VolumeEngine::match(const Device& device, const MatchTask& task, const Config& config, const Winners& winners) {
    const Size size = task.grey.size();
    const int count = task.range.count();
    const auto costs = make_volume<std::uint8_t>(device, costs_, size, count);
    const auto sums = make_volume<std::uint16_t>(device, sums_, size, count);
    if (task.cost == Cost::census) {
        compute_census_costs(device, prepare_cost_images(device, task, kNoTruncation, census_).census, task.range,
                             costs);
    } else {
        compute_sad_costs(device, task, config.sad_window, sums, costs);
    }
    winners.reset_right_keys(device);
    const auto run = count <= 128   ? aggregate<4>
                     : count <= 256 ? aggregate<8>
                     : count <= 512 ? aggregate<16>
                                    : aggregate<32>;
    run(device, task.grey.left, config, costs, sums, winners);
}

std::size_t VolumeEngine::bytes_needed(Size size, int disparities) {
    return 3 * volume_cells(size, disparities) + census_bytes(size, Cost::census);
}

}  // namespace midview::sgm
