#include <atomic>
#include <random>

#include "app/bench/experiments/kernels.hpp"
#include "core/for_each_pixel.hpp"
#include "render/display/layout.hpp"
#include "render/settings.hpp"
#include "stereo/local/search.hpp"

namespace midview::experiments {
namespace {

/// K1. A thread computes four disparities of one pixel, as a fragment fills the four channels of a texel.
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

/// One half of K2's separable filter. A thread sums one pixel's window from global memory, as a fragment would.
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

/// K3, winner-take-all. A thread compares one pixel's four new sums with its lowest so far.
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

/// K4, or with `kFills` K5. A thread runs the shader's own function on one pixel.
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

/// Stream compaction. A thread appends its pixel to the list if it is occluded.
struct ListOccluded {
    ImageView<const Grey> occluded;
    int* list;
    int* length;

    MIDVIEW_HD void operator()(int x, int y) const {
        if (!occluded(x, y)) return;
#ifdef __CUDA_ARCH__
        list[atomicAdd(length, 1)] = y * kMaxEyeSide + x;  // nvcc merges a warp's atomics into one.
#else
        list[std::atomic_ref(*length)++] = y * kMaxEyeSide + x;
#endif
    }
};

/// Fills the listed pixels. The list's length stays on the device, so a fixed number of threads stride over it.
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

Workload::Workload(Bench& bench, const LocalSettings& matching)
    : device(bench.device()),
      eyes(bench, 0),
      task{{}, eyes.pair(), bench.range(), Cost::colour},
      settings(matching),
      map(device, bench.size()),
      matcher_(device) {
    settings.subpixel = false;
    match();

    const RenderSettings render;
    drawing.frame = eyes.frame();
    drawing.frame.range = task.range;
    drawing.layout = lay_out(drawing.frame, render.display, {});
    place_cameras(drawing.layout, {.middle = {kPosition}}, drawing.frame);
    drawing.layout.views.occlusion_threshold = (float(render.occlusion_threshold) + 0.5f) / 255;
    drawing.sources = ViewScaler().scale(device, drawing.frame, drawing.layout);
    // The plan only views `map`, so that each later match() changes what is painted.
    const auto view_of_map = [this](const Frame& /*frame*/, float /*position*/) {
        return SharedImage<Disparity>(nullptr, map);
    };
    drawing.plan = ClassicSynthesizer(device).matching_with(view_of_map).plan(drawing, render);
}

void Workload::match() {
    matcher_.match_view(task, settings, kPosition, map);
}

Image<Grey> make_occlusion_mask(Size size, int percent) {
    constexpr Size kStrip{10, 45};  // This size aligns with neither warps nor raster tiles.
    Image<Grey> mask(size);
    std::mt19937 random;
    for (int top = 0; top < size.height; top += kStrip.height) {
        for (int left = 0; left < size.width; left += kStrip.width) {
            const Grey value = int(random() % 100) < percent ? 255 : 0;
            for (int y = top; y < std::min(top + kStrip.height, size.height); ++y) {
                std::fill_n(&mask(left, y), std::min(kStrip.width, size.width - left), value);
            }
        }
    }
    return mask;
}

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

void StageKernels::aggregate(Size block) {
    const Size window = work_.settings.window;
    const bool weighted = work_.settings.window_shape == WindowShape::weighted;
    for_each_pixel_in_blocks(work_.device, picture.size(), block,
                             SumAlongAxis<std::int16_t, false>{costs_, window.width / 2, weighted, row_sums_});
    for_each_pixel_in_blocks(work_.device, picture.size(), block,
                             SumAlongAxis<int, true>{row_sums_, window.height / 2, weighted, window_sums_});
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
