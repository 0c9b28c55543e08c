#include "tools/stitch/photo.hpp"

#include <algorithm>

#include "core/for_each_pixel.hpp"

namespace midview::stitching {
namespace {

/// The largest area of level 0. Hundreds of matches, each accurate to a tenth of a pixel there, place a photo of any
/// size well enough.
constexpr float kMaxLevelPixels = 700'000;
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

void Photo::load(const Device& device, ImageView<const Rgb> on_host, Image<Rgb>& staging) {
    const Size size = on_host.size();
    copy(device, on_host, staging.resize(device, size));
    for_each_pixel(device, size, AddAlpha{staging, pixels_.resize(device, size)});
    for (LevelStorage& level : levels_) level.features.reset();
}

Level Photo::level(const Device& device, int index) {
    const float first_step = std::max(1.0f, std::sqrt(float(pixels_.size().area()) / kMaxLevelPixels));
    const float step = first_step * std::exp2(float(index) / 2);
    LevelStorage& level = levels_.at(index);
    if (!level.features) {
        const ImageView<Grey> grey = level.grey.resize(device, shrunk(pixels_.size(), step));
        for_each_pixel(device, grey.size(), ShrinkToGrey{pixels_, step, grey});
        // All levels use one radius, so that two levels that show the scene at the same scale keep the same corners.
        const int radius = corner_radius_for(shrunk(pixels_.size(), first_step), kWantedCorners);
        level.features = level.finder.find(device, grey, {.radius = radius});
    }
    return {*level.features, intrinsics.shrunk(step), step};
}

}  // namespace midview::stitching
