#include "stereo/sgm/cost_volume.hpp"

#include "core/for_each_pixel.hpp"

namespace midview::sgm {
namespace {

/// Each call of a stage here does this many labels of one pixel: one wide store on the GPU, one vector on the CPU.
constexpr int kRun = 16;

template <class T>
struct alignas(16) Run {
    T cell[kRun];
};

/// Which run of which pixel a stage's x stands for.
struct Place {
    int x;
    int label;

    MIDVIEW_HD Place(int index, int pitch) : x(index * kRun / pitch), label(index * kRun % pitch) {}

    template <class T>
    MIDVIEW_HD Run<T>& in(Volume<T> volume, int y) const {
        return *reinterpret_cast<Run<T>*>(volume.at(x, y) + label);
    }
};

Size runs_of(Size size, int pitch) {
    return {size.width * (pitch / kRun), size.height};
}

/// Stores `measured(n, right_x)` for each label of the run that is real and stays in the picture.
template <class Measured>
MIDVIEW_HD void store_costs(CostVolume costs, Place place, int y, DisparityRange range, Measured measured) {
    Run<std::uint8_t> run;
    MIDVIEW_UNROLL
    for (int n = 0; n < kRun; ++n) {
        const int right_x = place.x - range.min - place.label - n;
        const int cost = unsigned(right_x) < unsigned(costs.width) ? measured(n, right_x) : kNeutralCost;
        run.cell[n] = std::uint8_t(place.label + n < range.count() ? cost : kMaxCost);
    }
    place.in(costs, y) = run;
}

struct CensusCosts {
    EyePair<CensusCode> codes;
    DisparityRange range;
    CostVolume costs;

    MIDVIEW_HD void operator()(int index, int y) const {
        const Place place(index, costs.pitch);
        const CensusCode left = codes.left(place.x, y);
        store_costs(costs, place, y, range,
                    [&](int, int right_x) { return census_distance(left, codes.right(right_x, y)); });
    }
};

MIDVIEW_HD int distance(Grey a, Grey b) {
    return a > b ? a - b : b - a;
}

MIDVIEW_HD int distance(Rgba a, Rgba b) {
    return colour_distance(a, b);
}

template <class Pixel>
struct SumAlongRows {
    EyePair<Pixel> eyes;
    int min_disparity;
    int radius;
    SumVolume sums;

    MIDVIEW_HD void operator()(int index, int y) const {
        const Place place(index, sums.pitch);
        const Pixel* right = eyes.right.row(y);
        Run<std::uint16_t> run{};
        for (int x = place.x - radius; x <= place.x + radius; ++x) {
            const Pixel left = eyes.left.clamped(x, y);
            const int first = x - min_disparity - place.label;
            if (first >= kRun - 1 && first < sums.width) {
                MIDVIEW_UNROLL
                for (int n = 0; n < kRun; ++n) run.cell[n] += distance(left, right[first - n]);
            } else {
                MIDVIEW_UNROLL
                for (int n = 0; n < kRun; ++n) run.cell[n] += distance(left, right[clamp_index(first - n, sums.width)]);
            }
        }
        place.in(sums, y) = run;
    }
};

struct SumDownColumns {
    SumVolume row_sums;
    int height;
    int radius;
    int scale;  ///< From a window's sum to a cost, in 65536ths.
    DisparityRange range;
    CostVolume costs;

    MIDVIEW_HD void operator()(int index, int y) const {
        const Place place(index, costs.pitch);
        int sums[kRun] = {};
        for (int row = y - radius; row <= y + radius; ++row) {
            const Run<std::uint16_t> run = place.in(row_sums, clamp_index(row, height));
            MIDVIEW_UNROLL
            for (int n = 0; n < kRun; ++n) sums[n] += run.cell[n];
        }
        store_costs(costs, place, y, range, [&](int n, int) {
            const int cost = sums[n] * scale >> 16;
            return cost < kMaxCost ? cost : kMaxCost;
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
        for_each_pixel(device, runs, SumAlongRows<Rgba>{task.colour, task.range.min, radius, scratch});
    } else {
        for_each_pixel(device, runs, SumAlongRows<Grey>{task.grey, task.range.min, radius, scratch});
    }
    const int samples = window * window * (task.cost == Cost::colour ? 3 : 1);
    for_each_pixel(device, runs,
                   SumDownColumns{scratch, runs.height, radius, ceil_div(2 << 16, samples), task.range, costs});
}

}  // namespace midview::sgm
