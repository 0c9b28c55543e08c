#include "render/splat.hpp"

#include "core/portable.hpp"
#include "render/for_each_view_pixel.hpp"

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
        const int rise = (map(min(x + 1, map.width - 1), y) - disparity) * (motion < 0 ? -1 : 1);
        const int stretch = rise * int(unsigned(rise) <= unsigned(kSurfaceStep));
        const float begin = float(x) - shift + motion * in_pixels(disparity) + 0.5f;
        const int first = max(int(floor(begin)), 0);
        const int last = min(int(floor(begin + abs(motion) * in_pixels(stretch))), stack.width - 1);
        if (first > last) return;
        const Splat splat = Splat::of(disparity, confidence.empty() ? Confidence(255) : confidence(x, y));
        row_max((row[first].*eye).bits, splat.bits);
        for (int column = first + 1; column <= last; ++column) row_max((row[column].*eye).bits, splat.bits);
    }

    MIDVIEW_HD int calls(int /*stack_row*/) const { return views.eye_width; }

    MIDVIEW_HD void operator()(int x, const ViewRow& in) const {
        const View& view = in.view;
        const int y = in.y;
        SplatPair* row = stack.row(in.stack_row);
        if (view.position < 1)
            splat_pixel(maps.left, maps.confidence.left, &SplatPair::left, -view.positions.x, view.shift, x, y, row);
        if (view.position > 0)
            splat_pixel(maps.right, maps.confidence.right, &SplatPair::right, -view.positions.y, view.shift, x, y, row);
    }
};

/// Takes the place of ForwardWarp for cameras off the baseline, in whose views a pixel may land on other rows.
struct ForwardWarpInAnyDirection {
    DisparityPair maps;
    Views views;
    ImageView<SplatPair> stack;

    MIDVIEW_HD void operator()(int x, int row_of_all_views) const {
        const int index = row_of_all_views / views.eye_height, y = row_of_all_views - index * views.eye_height;
        const View view = view_number(views, index);
        const int top = index * views.window.y;
        MIDVIEW_UNROLL
        for (int eye = 0; eye < 2; ++eye) {
            const Disparities map = eye == 0 ? maps.left : maps.right;
            const ImageView<const Confidence> confidence = eye == 0 ? maps.confidence.left : maps.confidence.right;
            const int beside = ForwardWarp::widened(map, x, y),
                      above_or_below = max(map.clamped(x, y - 1), map.clamped(x, y + 1));
            const int disparity = above_or_below > beside + kSurfaceStep ? above_or_below : beside;
            if (disparity == kUnknownDisparity || eye_nearness(view.position)[eye] == 0) continue;
            const Splat splat = Splat::of(disparity, confidence.empty() ? Confidence(255) : confidence(x, y));
            for_each_covered_pixel(views, view, eye, {x, y}, disparity,
                                   [&](int to_x, int to_y) { stack(to_x, top + to_y).add(eye, splat); });
        }
    }
};

struct ReadFrontDepth {
    ImageView<const SplatPair> window;
    Views views;
    ImageView<Disparity> depth;

    MIDVIEW_HD void operator()(int x, int y) const {
        const Splat front = window(x, y).front();
        const Splat shown =
            front.empty() ? CrossingDisocclusions(window, views, view_number(views, 0), {x, y}).preferred().background()
                          : front;
        depth(x, y) = Disparity(shown.disparity());
    }
};

}  // namespace

void forward_warp(const Device& device, const DisparityPair& maps, const Views& views, ImageView<SplatPair> stack) {
    device.fill_bytes(stack.data, 0, stack.size().area() * sizeof(SplatPair));
    if (views.on_baseline) return for_each_view_pixel(device, views.eye_width, ForwardWarp{maps, views, stack});
    const Size size{views.eye_width, views.count * views.eye_height};
    for_each_pixel(device, size, ForwardWarpInAnyDirection{maps, views, stack});
}

void warp_depth(const Device& device, const DisparityPair& maps, const Views& views, ImageView<SplatPair> stack,
                ImageView<Disparity> depth) {
    forward_warp(device, maps, views, stack);
    for_each_pixel(device, depth.size(), ReadFrontDepth{stack, views, depth});
}

}  // namespace midview
