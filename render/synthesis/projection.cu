#include "render/synthesis/projection.hpp"

#include "core/for_each_pixel.hpp"
#include "core/portable.hpp"

namespace midview {
namespace {

using namespace glsl;

/// One thread for each pixel of the eyes and each view. Neighbouring threads land on neighbouring words, so the
/// atomics of a warp coalesce.
struct Project {
    DisparityPair maps;
    Views views;
    ImageView<Landings> stack;

    MIDVIEW_HD static int widened(Disparities map, int x, int y) {
        const int own = map(x, y);
        const int nearest = max(map(max(x - 1, 0), y), map(min(x + 1, map.width - 1), y));
        return nearest > own + kSurfaceStep ? nearest : own;
    }

    /// `travel` is how far a pixel moves for each pixel of disparity.
    MIDVIEW_HD void land(Disparities map, ImageView<const Confidence> confidence, Landing Landings::*eye, float travel,
                         float shift, int x, int y, Landings* row) const {
        const int disparity = widened(map, x, y);
        if (disparity == kUnknownDisparity) return;
        // A pixel reaches as far as its neighbour on the same surface begins, so that a stretched one has no cracks.
        const int next = map(min(x + 1, map.width - 1), y);
        const float stretch = abs(next - disparity) <= kSurfaceStep ? travel * in_pixels(next - disparity) : 0.0f;
        const float begin = float(x) - shift + travel * in_pixels(disparity) + 0.5f;
        const int first = max(int(floor(begin)), 0);
        const int last = min(int(floor(begin + max(stretch, 0.0f))), stack.width - 1);
        const Landing landing = Landing::of(disparity, confidence.empty() ? Confidence(255) : confidence(x, y));
        for (int column = first; column <= last; ++column) atomic_max((row[column].*eye).bits, landing.bits);
    }

    MIDVIEW_HD void operator()(int x, int stack_row) const {
        const auto [index, y] = row_in_stack(views, stack_row);
        const View view = view_number(views, index);
        Landings* row = stack.row(stack_row);
        if (view.position < 1)
            land(maps.left, maps.confidence.left, &Landings::left, -view.position, view.shift, x, y, row);
        if (view.position > 0)
            land(maps.right, maps.confidence.right, &Landings::right, 1 - view.position, view.shift, x, y, row);
    }
};

}  // namespace

void project(const Device& device, const DisparityPair& maps, const Views& views, Image<Landings>& stack) {
    stack.resize(device, stack_size(views));
    fill_bytes(device, stack, 0);
    for_each_pixel(device, {views.eye_width, stack.height()}, Project{maps, views, stack});
}

}  // namespace midview
