#include "stereo/cost/cost_volume.hpp"

#include "core/for_each_pixel.hpp"

namespace midview {
namespace {

/// One call of a stage handles this many labels of one pixel, which is one wide store on the GPU and one vector on the
/// CPU.
constexpr int kRunLabels = 16;

template <class T>
struct alignas(16) LabelRun {
    T cell[kRunLabels];
};

/// The pixel and the first label that a stage's x index stands for.
struct RunPosition {
    int x;
    int label;

    MIDVIEW_HD RunPosition(int index, int pitch) : x(index * kRunLabels / pitch), label(index * kRunLabels % pitch) {}

    template <class T>
    MIDVIEW_HD LabelRun<T>& in(CellVolume<T> volume, int y) const {
        return *reinterpret_cast<LabelRun<T>*>(volume.at(x, y) + label);
    }
};

Size runs_of(Size size, int pitch) {
    return {size.width * (pitch / kRunLabels), size.height};
}

/// Stores the costs of a run. `measured(n, right_x)` gives the cost of its n-th label, if that match lies in the
/// picture.
template <class Measured>
MIDVIEW_HD void store_costs(CostVolume costs, RunPosition position, int y, DisparityRange range, Measured measured) {
    LabelRun<std::uint8_t> run;
    MIDVIEW_UNROLL
    for (int n = 0; n < kRunLabels; ++n) {
        const int right_x = position.x - range.min - position.label - n;
        const int cost = unsigned(right_x) < unsigned(costs.width) ? measured(n, right_x) : kNeutralCensusCost;
        run.cell[n] = std::uint8_t(position.label + n < range.count() ? cost : kMaxVolumeCost);
    }
    position.in(costs, y) = run;
}

struct CensusCosts {
    EyePair<CensusCode> codes;
    DisparityRange range;
    CostVolume costs;

    MIDVIEW_HD void operator()(int index, int y) const {
        const RunPosition position(index, costs.pitch);
        const CensusCode left = codes.left(position.x, y);
        store_costs(costs, position, y, range,
                    [&](int, int right_x) { return census_distance(left, codes.right(right_x, y)); });
    }
};

MIDVIEW_HD int absolute_difference(Grey a, Grey b) {
    return a > b ? a - b : b - a;
}

MIDVIEW_HD int absolute_difference(Rgba a, Rgba b) {
    return colour_distance(a, b);
}

template <class Pixel>
struct SadAlongRows {
    EyePair<Pixel> eyes;
    int min_disparity;
    int radius;
    SumVolume sums;

    MIDVIEW_HD void operator()(int index, int y) const {
        const RunPosition position(index, sums.pitch);
        const Pixel* right = eyes.right.row(y);
        LabelRun<std::uint16_t> run{};
        for (int x = position.x - radius; x <= position.x + radius; ++x) {
            const Pixel left = eyes.left.clamped(x, y);
            const int first = x - min_disparity - position.label;
            if (first >= kRunLabels - 1 && first < sums.width) {
                MIDVIEW_UNROLL
                for (int n = 0; n < kRunLabels; ++n) run.cell[n] += absolute_difference(left, right[first - n]);
            } else {
                MIDVIEW_UNROLL
                for (int n = 0; n < kRunLabels; ++n)
                    run.cell[n] += absolute_difference(left, right[clamp_index(first - n, sums.width)]);
            }
        }
        position.in(sums, y) = run;
    }
};

struct SadDownColumns {
    SumVolume row_sums;
    int height;
    int radius;
    int scale;  ///< The factor from a window's sum to a cost, in 65536ths.
    DisparityRange range;
    CostVolume costs;

    MIDVIEW_HD void operator()(int index, int y) const {
        const RunPosition position(index, costs.pitch);
        int sums[kRunLabels] = {};
        for (int row = y - radius; row <= y + radius; ++row) {
            const LabelRun<std::uint16_t> run = position.in(row_sums, clamp_index(row, height));
            MIDVIEW_UNROLL
            for (int n = 0; n < kRunLabels; ++n) sums[n] += run.cell[n];
        }
        store_costs(costs, position, y, range, [&](int n, int) {
            const int cost = sums[n] * scale >> 16;
            return cost < kMaxVolumeCost ? cost : kMaxVolumeCost;
        });
    }
};

}  // namespace

void compute_census_costs(const Device& device, EyePair<CensusCode> codes, DisparityRange range, CostVolume costs) {
    for_each_pixel(device, runs_of(codes.size(), costs.pitch), CensusCosts{codes, range, costs});
}

void compute_sad_costs(const Device& device, const MatchTask& task, int window, SumVolume scratch, CostVolume costs) {
    const Size runs = runs_of(task.grey.size(), costs.pitch);
    const int radius = window / 2;
    if (task.cost == Cost::colour) {
        for_each_pixel(device, runs, SadAlongRows<Rgba>{task.colour, task.range.min, radius, scratch});
    } else {
        for_each_pixel(device, runs, SadAlongRows<Grey>{task.grey, task.range.min, radius, scratch});
    }
    const int samples = window * window * (task.cost == Cost::colour ? 3 : 1);
    for_each_pixel(device, runs,
                   SadDownColumns{scratch, runs.height, radius, ceil_div(2 << 16, samples), task.range, costs});
}

}  // namespace midview
