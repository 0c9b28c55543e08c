#include "tools/stitch/shot.hpp"

#include <algorithm>

#include "core/for_each_pixel.hpp"

namespace midview::stitching {
namespace {

/// Of level 0. Hundreds of ties, each good to a tenth of a pixel there, place a photograph of any size well enough.
constexpr float kMostPixels = 700'000;
constexpr int kWantedCorners = 2000;

struct AddAlpha {
    ImageView<const Rgb> packed;
    ImageView<Rgba> pixels;

    MIDVIEW_HD void operator()(int x, int y) const { pixels(x, y) = opaque(packed(x, y)); }
};

/// Under a tent, which takes any step and aliases too little to move a corner.
struct ShrinkToGrey {
    ImageView<const Rgba> pixels;
    float step;
    ImageView<Grey> grey;

    MIDVIEW_HD void operator()(int x, int y) const {
        const Point centre = enlarged({float(x), float(y)}, step);
        float sum = 0;
        float weights = 0;
        for (int v = int(floorf(centre.y - step)) + 1; float(v) < centre.y + step; ++v) {
            for (int u = int(floorf(centre.x - step)) + 1; float(u) < centre.x + step; ++u) {
                const float weight = (step - fabsf(float(u) - centre.x)) * (step - fabsf(float(v) - centre.y));
                sum += weight * float(luma(pixels.clamped(u, v)));
                weights += weight;
            }
        }
        grey(x, y) = Grey(lrintf(sum / weights));
    }
};

}  // namespace

void Shot::load(const Device& device, ImageView<const Rgb> on_host, Image<Rgb>& staging) {
    const Size size = on_host.size();
    copy(device, on_host, staging.resize(device, size));
    for_each_pixel(device, size, AddAlpha{staging, pixels_.resize(device, size)});
    for (Search& search : searches_) search.features.reset();
}

Level Shot::level(const Device& device, int index) {
    const float first_step = std::max(1.0f, std::sqrt(float(pixels_.size().area()) / kMostPixels));
    const float step = first_step * std::exp2(float(index) / 2);
    Search& search = searches_.at(index);
    if (!search.features) {
        const ImageView<Grey> grey = search.grey.resize(device, shrunk(pixels_.size(), step));
        for_each_pixel(device, grey.size(), ShrinkToGrey{pixels_, step, grey});
        // One radius for all levels, so that two that show the scene at one scale keep the same corners.
        const int radius = corner_radius_for(shrunk(pixels_.size(), first_step), kWantedCorners);
        search.features = search.finder.find(device, grey, {.radius = radius});
    }
    return {*search.features, optics.shrunk(step), step};
}

}  // namespace midview::stitching
