#include "tools/stitch/photo.hpp"

#include <algorithm>

#include "vision/imgproc/imgproc.hpp"

namespace midview::stitching {
namespace {

/// The largest area of level 0. Hundreds of matches, each accurate to a tenth of a pixel there, place a photo of any
/// size well enough.
constexpr float kMaxLevelPixels = 700'000;
constexpr int kWantedCorners = 2000;

}  // namespace

void Photo::load(const Device& device, ImageView<const Rgb> on_host, Image<Rgb>& staging) {
    const Size size = on_host.size();
    copy(device, on_host, staging.resize(device, size));
    add_alpha(device, staging, pixels_.resize(device, size));
    for (LevelStorage& level : levels_) level.features.reset();
}

Level Photo::level(const Device& device, int index) {
    const float first_step = std::max(1.0f, std::sqrt(float(pixels_.size().area()) / kMaxLevelPixels));
    const float step = first_step * std::exp2(float(index) / 2);
    LevelStorage& level = levels_.at(index);
    if (!level.features) {
        const ImageView<Grey> grey = level.grey.resize(device, shrunk(pixels_.size(), step));
        if (step > 1) resize(device, pixels_, downscaled_.resize(device, grey.size()), {step, step});
        convert_to_grey(device, step > 1 ? downscaled_ : pixels_, grey);
        // All levels use one radius, so that two levels that show the scene at the same scale keep the same corners.
        const int radius = corner_radius_for(shrunk(pixels_.size(), first_step), kWantedCorners);
        level.features = level.finder.find(device, grey, {.radius = radius});
    }
    return {*level.features, intrinsics.shrunk(step), step};
}

}  // namespace midview::stitching
