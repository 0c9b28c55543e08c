#include "app/bench/experiments/stage_kernels.hpp"

#include <atomic>

#include "core/for_each_pixel.hpp"
#include "stereo/local/search.hpp"

namespace midview::experiments {
namespace {

struct ComputeCosts {
    StereoPair eyes;
    local::View view;
    int first_disparity;
    int limit;
    ImageView<Quad<std::int16_t>> costs;

    MIDVIEW_HD void operator()(int x, int y) const {
        Quad<std::int16_t> result;
        for (int i = 0; i < 4; ++i) {
            const Rgba left = eyes.left.clamped(x + view.to_left(first_disparity + i), y);
            const Rgba right = eyes.right.clamped(x + view.to_right(first_disparity + i), y);
            result.at[i] = glm::min(colour_distance(left, right), limit);
        }
        costs(x, y) = result;
    }
};

template <class T, bool kDownwards>
struct SumAlongAxis {
    ImageView<const Quad<T>> values;
    int radius;
    bool weighted;
    ImageView<Quad<int>> sums;

    MIDVIEW_HD void operator()(int x, int y) const {
        const int centre = kDownwards ? y : x;
        const int last = glm::min(radius, (kDownwards ? values.height : values.width) - 1 - centre);
        Quad<int> sum{};
        for (int offset = glm::max(-radius, -centre); offset <= last; ++offset) {
            const Quad<T> value = kDownwards ? values(x, y + offset) : values(x + offset, y);
            const int weight = weighted ? radius + 1 - glm::abs(offset) : 1;
            for (int i = 0; i < 4; ++i) sum.at[i] += weight * value.at[i];
        }
        sums(x, y) = sum;
    }
};

struct Select {
    ImageView<const Quad<int>> sums;
    DisparityRange range;
    int first_disparity;
    ImageView<int> lowest_sums;
    ImageView<Disparity> map;

    MIDVIEW_HD void operator()(int x, int y) const {
        const Quad<int> sum = sums(x, y);
        int lowest = first_disparity == range.min ? INT32_MAX : lowest_sums(x, y);
        int winner = -1;
        for (int i = 0; i < 4; ++i) {
            if (first_disparity + i > range.max || sum.at[i] >= lowest) continue;
            lowest = sum.at[i];
            winner = i;
        }
        if (winner < 0) return;
        lowest_sums(x, y) = lowest;
        map(x, y) = Disparity((first_disparity + winner) * kSubpixels);
    }
};

template <bool kFills>
struct Paint {
    Paint(const Drawing& drawing, ImageView<Rgba> to)
        : eyes(SynthesisInputs(drawing.sources).doubled),
          map(drawing.plan.entries<Disparity>()),
          views(drawing.layout.views),
          view(glsl::view_number(views, 0)),
          picture(to) {}

    MIDVIEW_HD void operator()(int x, int y) const {
        picture(x, y) = glsl::to_pixel(kFills ? glsl::classic_fill(eyes.left, eyes.right, map, views, view, {x, y})
                                              : glsl::classic_warp(eyes.left, eyes.right, map, views, view, {x, y}));
    }

    StereoPair eyes;
    glsl::Disparities map;
    glsl::Views views;
    glsl::View view;
    ImageView<Rgba> picture;
};

struct FillIfOccluded {
    ImageView<const Grey> occluded;
    Paint<true> fill;

    MIDVIEW_HD void operator()(int x, int y) const {
        if (occluded(x, y)) fill(x, y);
    }
};

struct ListOccluded {
    ImageView<const Grey> occluded;
    int* list;
    int* length;

    MIDVIEW_HD void operator()(int x, int y) const {
        if (!occluded(x, y)) return;
#ifdef __CUDA_ARCH__
        list[atomicAdd(length, 1)] = y * kMaxEyeSide + x;  // nvcc makes one atomic of a warp's.
#else
        list[std::atomic_ref(*length)++] = y * kMaxEyeSide + x;
#endif
    }
};

/// The list's length stays on the device, so a fixed number of threads stride over it.
struct FillListed {
    static constexpr int kThreads = 1 << 17;
    const int* list;
    const int* length;
    Paint<true> fill;

    MIDVIEW_HD void operator()(int thread) const {
        for (int i = thread; i < *length; i += kThreads) fill(list[i] % kMaxEyeSide, list[i] / kMaxEyeSide);
    }
};

template <class Stage>
void for_each_pixel_in_blocks(const Device& device, Size size, [[maybe_unused]] Size block, const Stage& stage) {
#ifdef __CUDACC__
    if (device.is_cuda()) {
        const dim3 grid(ceil_div(size.width, block.width), ceil_div(size.height, block.height));
        detail::pixel_kernel<<<grid, dim3(block.width, block.height), 0, device.stream()>>>(size, stage);
        return check_launch("a pixel stage");
    }
#endif
    for_each_pixel(device, size, stage);
}

}  // namespace

StageKernels::StageKernels(Workload& work)
    : picture(work.device, work.map.size()),
      work_(work),
      costs_(work.device, picture.size()),
      row_sums_(work.device, picture.size()),
      window_sums_(work.device, picture.size()),
      lowest_sums_(work.device, picture.size()),
      list_(work.device, picture.size()),
      list_length_(work.device, {1, 1}) {}

void StageKernels::compute_costs(int first_disparity) {
    const int limit = cost_limit(Cost::colour, work_.settings.truncation);
    for_each_pixel(work_.device, picture.size(),
                   ComputeCosts{work_.task.colour, local::View::at(kPosition), first_disparity, limit, costs_});
}

ImageView<const Quad<int>> StageKernels::aggregate(Size block) {
    const Size window = work_.settings.window;
    const bool weighted = work_.settings.window_shape == WindowShape::weighted;
    for_each_pixel_in_blocks(work_.device, picture.size(), block,
                             SumAlongAxis<std::int16_t, false>{costs_, window.width / 2, weighted, row_sums_});
    for_each_pixel_in_blocks(work_.device, picture.size(), block,
                             SumAlongAxis<int, true>{row_sums_, window.height / 2, weighted, window_sums_});
    return window_sums_;
}

void StageKernels::select(int first_disparity) {
    for_each_pixel(work_.device, picture.size(),
                   Select{window_sums_, work_.task.range, first_disparity, lowest_sums_, work_.map});
}

void StageKernels::match() {
    for (int first = work_.task.range.min; first <= work_.task.range.max; first += 4) {
        compute_costs(first);
        aggregate();
        select(first);
    }
}

void StageKernels::warp() {
    for_each_pixel(work_.device, picture.size(), Paint<false>(work_.drawing, picture));
}

void StageKernels::fill_by_branch(ImageView<const Grey> occluded) {
    for_each_pixel(work_.device, picture.size(), FillIfOccluded{occluded, {work_.drawing, picture}});
}

void StageKernels::fill_by_compaction(ImageView<const Grey> occluded) {
    fill_bytes(work_.device, list_length_, 0);
    for_each_pixel(work_.device, picture.size(), ListOccluded{occluded, list_.data(), list_length_.data()});
    for_each_index(work_.device, FillListed::kThreads,
                   FillListed{list_.data(), list_length_.data(), {work_.drawing, picture}});
}

}  // namespace midview::experiments
