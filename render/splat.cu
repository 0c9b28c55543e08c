#include "render/splat.hpp"

#include "core/for_each_pixel.hpp"
#include "core/portable.hpp"

namespace midview {
namespace {

using namespace glsl;

/// One thread splats one pixel of both eyes into one view. Neighbouring threads hit neighbouring words, so the atomics
/// of a warp coalesce.
struct ForwardWarp {
    DisparityPair maps;
    Views views;
    ImageView<SplatPair> stack;

    MIDVIEW_HD static int widened(Disparities map, int x, int y) {
        const int own = map(x, y);
        const int nearest = max(map(max(x - 1, 0), y), map(min(x + 1, map.width - 1), y));
        return nearest > own + kSurfaceStep ? nearest : own;
    }

    /// `motion` is how far a pixel moves for each pixel of disparity.
    MIDVIEW_HD void splat_pixel(Disparities map, ImageView<const Confidence> confidence, Splat SplatPair::*eye,
                                float motion, float shift, int x, int y, SplatPair* row) const {
        const int disparity = widened(map, x, y);
        if (disparity == kUnknownDisparity) return;
        // A splat extends to where its neighbour on the same surface begins, so that a stretched surface has no cracks.
        const int next = map(min(x + 1, map.width - 1), y);
        const float stretch = abs(next - disparity) <= kSurfaceStep ? motion * in_pixels(next - disparity) : 0.0f;
        const float begin = float(x) - shift + motion * in_pixels(disparity) + 0.5f;
        const int first = max(int(floor(begin)), 0);
        const int last = min(int(floor(begin + max(stretch, 0.0f))), stack.width - 1);
        const Splat splat = Splat::of(disparity, confidence.empty() ? Confidence(255) : confidence(x, y));
        for (int column = first; column <= last; ++column) atomic_max((row[column].*eye).bits, splat.bits);
    }

    MIDVIEW_HD void operator()(int x, int stack_row) const {
        const auto [index, y] = row_in_stack(views, stack_row);
        const View view = view_number(views, index);
        SplatPair* row = stack.row(stack_row);
        if (view.position < 1)
            splat_pixel(maps.left, maps.confidence.left, &SplatPair::left, -view.position, view.shift, x, y, row);
        if (view.position > 0)
            splat_pixel(maps.right, maps.confidence.right, &SplatPair::right, 1 - view.position, view.shift, x, y, row);
    }
};

struct ReadFrontDepth {
    ImageView<const SplatPair> window;
    ImageView<Disparity> depth;

    MIDVIEW_HD void operator()(int x, int y) const {
        const Splat front = window(x, y).front();
        const Splat shown = front.empty() ? Disocclusion(window.row(y), window.width, x).background() : front;
        depth(x, y) = Disparity(shown.disparity());
    }
};

}  // namespace

void forward_warp(const Device& device, const DisparityPair& maps, const Views& views, Image<SplatPair>& stack) {
    stack.resize(device, stack_size(views));
    fill_bytes(device, stack, 0);
    for_each_pixel(device, {views.eye_width, stack.height()}, ForwardWarp{maps, views, stack});
}

void warp_depth(const Device& device, const DisparityPair& maps, const Views& views, Image<SplatPair>& stack,
                ImageView<Disparity> depth) {
    forward_warp(device, maps, views, stack);
    for_each_pixel(device, depth.size(), ReadFrontDepth{stack, depth});
}

}  // namespace midview
