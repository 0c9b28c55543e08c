// Runs a cooperative stage, written once: a warp for each item on CUDA, one thread for each on the CPU. Include it
// from `.cu` files only.
//
// A stage has `MIDVIEW_HD void operator()(Team team, int index) const`, and shares out its loops as
// `for (int i = team.lane(); i < n; i += Team::kSize)`. If it defines a struct `Shared`, it gets an uninitialised one
// as a third argument, which lies in shared memory. Lanes combine only integers, so the team's size changes no result.
#pragma once

#include "core/for_each_pixel.hpp"

#ifdef __CUDACC__
#include "core/warp.cuh"
#endif

namespace midview {

/// The lanes that work on one item. Every lane must make the same calls of min, max, sum and sync.
struct Team {
#ifdef __CUDA_ARCH__
    static constexpr int kSize = kWarpSize;
    __device__ int lane() const {
        return int(threadIdx.x);
    }
    __device__ unsigned min(unsigned value) const {
        return warp_min(value);
    }
    __device__ unsigned max(unsigned value) const {
        return warp_max(value);
    }
    __device__ int sum(int value) const {
        for (int lanes = kSize / 2; lanes > 0; lanes /= 2) value += __shfl_xor_sync(kAllLanes, value, lanes);
        return value;
    }
    __device__ void add(int& shared, int value) const {
        atomicAdd(&shared, value);
    }
    __device__ void sync() const {
        __syncwarp();
    }
#else
    static constexpr int kSize = 1;
    MIDVIEW_HD int lane() const {
        return 0;
    }
    MIDVIEW_HD unsigned min(unsigned value) const {
        return value;
    }
    MIDVIEW_HD unsigned max(unsigned value) const {
        return value;
    }
    MIDVIEW_HD int sum(int value) const {
        return value;
    }
    /// Adds to a variable that several lanes may add to at once.
    MIDVIEW_HD void add(int& shared, int value) const {
        shared += value;
    }
    /// Lets each lane read what the others wrote before it.
    MIDVIEW_HD void sync() const {}
#endif
    MIDVIEW_HD bool leads() const {
        return lane() == 0;
    }
};

namespace detail {

inline constexpr int kTeamsPerBlock = 4;

template <class Stage>
concept SharesMemory = requires {
    typename Stage::Shared;
};

template <class Stage>
struct TeamStage {
    Stage stage;

    MIDVIEW_HD void operator()(int index, int /*y*/) const {
        if constexpr (SharesMemory<Stage>) {
#ifdef __CUDA_ARCH__
            __shared__ typename Stage::Shared of_team[kTeamsPerBlock];
            auto& shared = of_team[threadIdx.y];
#else
            typename Stage::Shared shared;
#endif
            stage(Team{}, index, shared);
        } else {
            stage(Team{}, index);
        }
    }
};

#ifdef __CUDACC__
template <class Stage>
__global__ void __launch_bounds__(kTeamsPerBlock* kWarpSize)
    team_kernel(int count, const __grid_constant__ TeamStage<Stage> stage) {
    const int index = blockIdx.x * kTeamsPerBlock + threadIdx.y;
    if (index < count) stage(index, 0);
}
#endif

}  // namespace detail

template <class Stage>
void for_each_team([[maybe_unused]] const Device& device, int count, const Stage& stage) {
    if (count <= 0) return;
    const detail::TeamStage<Stage> teams{stage};
#ifdef __CUDACC__
    if (device.is_cuda()) {
        const dim3 block(kWarpSize, detail::kTeamsPerBlock);
        detail::team_kernel<<<ceil_div(count, block.y), block, 0, device.stream()>>>(count, teams);
        return check_launch("a team stage");
    }
#endif
    parallel_for(count, [&](int begin, int end) { detail::run_rect_widest(teams, {begin, 0, end - begin, 1}); });
}

}  // namespace midview
