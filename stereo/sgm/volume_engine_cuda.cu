#include "core/cuda.hpp"
#include "stereo/sgm/engines.hpp"
#include "stereo/sgm/lane_path.cuh"

namespace midview::sgm {
namespace {

constexpr int kBlockWarps = 4;

/// A line starts at each pixel whose predecessor is outside the picture: whole rows first, then ends of the others.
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

/// What a lane reads of one pixel, in the order of the labels.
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

/// One warp a line, which adds one path to the sums. Each pixel is fetched a step early, to hide the memory's latency.
template <int V>
__global__ void __launch_bounds__(kWarpSize* kBlockWarps)
    add_path(ImageView<const Grey> grey, Rules rules, LineStarts starts, CostVolume costs, SumVolume sums, bool first) {
    const int line = blockIdx.x * kBlockWarps + threadIdx.y;
    if (line >= starts.count()) return;
    const int label = V * threadIdx.x;
    const bool stored = label < costs.pitch;
    const auto fetch = [&](int2 at) {
        Cells<V> cells{};
        MIDVIEW_UNROLL
        for (Word& word : cells.costs.word) word = kMaxCost * 0x01010101;
        if (!grey.contains(at.x, at.y)) return cells;
        if (stored) cells.costs = *reinterpret_cast<const PackedCosts<V>*>(costs.at(at.x, at.y) + label);
        if (stored && !first) cells.sums = *reinterpret_cast<const LaneCosts<V>*>(sums.at(at.x, at.y) + label);
        cells.grey = grey(at.x, at.y);
        return cells;
    };

    LanePath<V> path;
    int2 at = starts[line];
    Cells<V> next = fetch(at);
    for (int last_grey = 0; grey.contains(at.x, at.y);) {
        Cells<V> cells = next;
        const int2 following = {at.x + starts.step.x, at.y + starts.step.y};
        next = fetch(following);
        const int extra = rules.jump_penalty(abs(cells.grey - last_grey)) - rules.p1;
        const Word offset = path.advance(pair_up(cells.costs), rules.p1 * kBothHalves, extra * kBothHalves);
        MIDVIEW_UNROLL
        for (int r = 0; r < V / 2; ++r) cells.sums.pair[r] += path.costs().pair[r] - offset;
        if (stored) *reinterpret_cast<LaneCosts<V>*>(sums.at(at.x, at.y) + label) = cells.sums;
        path.rebase();
        last_grey = cells.grey;
        at = following;
    }
}

/// One warp a pixel, its lanes striding over the labels.
template <int V>
__global__ void __launch_bounds__(kWarpSize* kBlockWarps) pick_winners(SumVolume sums, Rules rules, Winners winners) {
    const int x = blockIdx.x * kBlockWarps + threadIdx.y;
    const int y = blockIdx.y;
    if (x >= sums.width) return;
    const auto sum_at = [cells = sums.at(x, y)](int label) -> int { return cells[LaneCosts<V>::half_index(label)]; };

    Key winner = kNoKey;
    for (int label = threadIdx.x; label < rules.range.count(); label += kWarpSize) {
        const Key key = make_key(sum_at(label), label);
        winner = min(winner, key);
        const int right_x = x - rules.range.min - label;
        if (winners.right_keys.contains(right_x, y)) atomicMin(&winners.right_keys(right_x, y), key);
    }
    winner = warp_min(winner);

    unsigned rival = sum_of(kNoKey);
    for (int label = threadIdx.x; rules.uniqueness > 0 && label < rules.range.count(); label += kWarpSize) {
        if (abs(label - label_of(winner)) > 1) rival = min(rival, unsigned(sum_at(label)));
    }
    const bool unique = rules.is_unique(winner, int(warp_min(rival)));
    if (threadIdx.x == 0) winners.left(x, y) = unique ? rules.disparity_of(winner, sum_at) : kUnknownDisparity;
}

template <int V>
void aggregate(const Device& device, ImageView<const Grey> grey, const Rules& rules, CostVolume costs, SumVolume sums,
               const Winners& winners) {
    const dim3 block(kWarpSize, kBlockWarps);
    for (int path = 0; path < rules.paths; ++path) {
        const LineStarts starts{grey.size(), path_step(path)};
        add_path<V><<<ceil_div(starts.count(), kBlockWarps), block, 0, device.stream()>>>(grey, rules, starts, costs,
                                                                                          sums, path == 0);
        check_launch("sgm::add_path");
    }
    pick_winners<V>
        <<<dim3(ceil_div(grey.width, kBlockWarps), grey.height), block, 0, device.stream()>>>(sums, rules, winners);
    check_launch("sgm::pick_winners");
}

}  // namespace

void VolumeEngine::match(const Device& device, const MatchTask& task, const Rules& rules, const Winners& winners) {
    const Size size = task.grey.size();
    const int count = task.range.count();
    const auto costs = make_volume<std::uint8_t>(device, costs_, size, count);
    const auto sums = make_volume<std::uint16_t>(device, sums_, size, count);
    if (task.cost == Cost::census) {
        census_transform(device, task.grey.left, codes_[0].resize(device, size));
        census_transform(device, task.grey.right, codes_[1].resize(device, size));
        compute_census_costs(device, {codes_[0], codes_[1]}, task.range, costs);
    } else {
        compute_sad_costs(device, task, rules.sad_window, sums, costs);
    }
    winners.reset_right_keys(device);
    const auto run = count <= 128   ? aggregate<4>
                     : count <= 256 ? aggregate<8>
                     : count <= 512 ? aggregate<16>
                                    : aggregate<32>;
    run(device, task.grey.left, rules, costs, sums, winners);
}

std::size_t VolumeEngine::bytes_needed(Size size, int disparities) {
    return 3 * volume_cells(size, disparities) + 2 * sizeof(CensusCode) * size.area();
}

}  // namespace midview::sgm
