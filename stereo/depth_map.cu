#include "stereo/depth_map.hpp"

#include <cmath>

#include "core/for_each_pixel.hpp"
#include "core/trace/trace.hpp"
#include "stereo/refine/filters.hpp"

namespace midview {
namespace {

/// Resizes the map by bilinear interpolation within each surface, and by the nearest neighbour across their edges.
struct ScaleDepthMap {
    ImageView<const Nearness> depth;
    float parallax;
    ImageView<Disparity> map;

    MIDVIEW_HD void operator()(int x, int y) const {
        constexpr int kSurfaceStep = kNearest / 16;
        const float u = (float(x) + 0.5f) * float(depth.width) / float(map.width) - 0.5f;
        const float v = (float(y) + 0.5f) * float(depth.height) / float(map.height) - 0.5f;
        const int nearest = depth.clamped(int(floorf(u + 0.5f)), int(floorf(v + 0.5f)));
        float nearness = 0;
        MIDVIEW_UNROLL
        for (int corner = 0; corner < 4; ++corner) {
            const float column = floorf(u) + float(corner & 1), row = floorf(v) + float(corner >> 1);
            const int value = depth.clamped(int(column), int(row));
            nearness += (1 - fabsf(u - column)) * (1 - fabsf(v - row)) *
                        float(std::abs(value - nearest) < kSurfaceStep ? value : nearest);
        }
        const float limit = kMaxDisparity, pixels = (nearness / kNearest - 0.5f) * parallax;
        map(x, y) = Disparity(floorf(fminf(fmaxf(pixels, -limit), limit) * kSubpixels + 0.5f));
    }
};

}  // namespace

void DepthMapFitter::fit(Frame& frame, float parallax) {
    const TraceScope scope(device_, "refine");
    const ImageView<const Rgba> colour = frame.pair().left;
    const Size size = colour.size();
    for (Image<Disparity>& pass : passes_) pass.resize(device_, size);
    for_each_pixel(device_, size, ScaleDepthMap{frame.depth_map, parallax, passes_[0]});

    // The first median reaches over two of the map's own pixels, or over the blur of a map from a monocular network.
    constexpr int kWidthPerSpacing = 400, kWidestSpacing = 32;
    const int coarseness = std::max(ceil_div(size.width, frame.depth_map.width), size.width / kWidthPerSpacing);
    for (int spacing = std::clamp(coarseness, 1, kWidestSpacing); spacing > 0; spacing /= 2) {
        edge_aware_median(device_, colour, passes_[0], spacing, passes_[1]);
        std::swap(passes_[0], passes_[1]);
    }
    SharedImage<Disparity> fitted;
    median_3x3(device_, passes_[0], fitted.allocate(maps_, device_, size));
    for (SourceView& view : frame.views) view.disparity = fitted;
    const int half = std::min(int(std::ceil(parallax / 2)), kMaxDisparity);
    frame.range = {-half, half};
}

}  // namespace midview
