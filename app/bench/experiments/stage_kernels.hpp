// K1 to K5 as separate pixel stages, cut as the shaders are so that each has a like to be timed against. The product
// fuses them instead.
#pragma once

#include "app/bench/experiments/workload.hpp"

namespace midview::experiments {

/// Four consecutive disparities' values, as in a texel.
template <class T>
struct alignas(4 * sizeof(T)) Quad {
    T at[4];
};

class StageKernels {
public:
    explicit StageKernels(Workload& work);

    /// K1, for four disparities.
    void compute_costs(int first_disparity);
    /// K2. On CUDA, `block` is the shape of its thread blocks.
    ImageView<const Quad<int>> aggregate(Size block = {32, 8});
    /// K3, into the workload's map.
    void select(int first_disparity);
    /// K1 to K3 over the whole range.
    void match();

    /// K4.
    void warp();
    /// K5, with a thread for every pixel.
    void fill_by_branch(ImageView<const Grey> occluded);
    /// K5, with threads for a list of the occluded pixels, which it first makes.
    void fill_by_compaction(ImageView<const Grey> occluded);

    Image<Rgba> picture;

private:
    Workload& work_;
    Image<Quad<std::int16_t>> costs_;
    Image<Quad<int>> row_sums_;
    Image<Quad<int>> window_sums_;
    Image<int> lowest_sums_;
    Image<int> list_;
    Image<int> list_length_;
};

}  // namespace midview::experiments
