#include "render/synthesis/material.hpp"

#include "core/trace/trace.hpp"
#include "render/synthesis/resample.hpp"

namespace midview {

const Material& MaterialCache::prepare(const Device& device, const Scene& scene, Size size, int first_row, int rows) {
    const Key key{scene.revision, size, first_row, rows};
    if (key == key_ && scene.revision != 0) return material_;
    key_ = {};

    const TraceScope scope(device, "resample");
    const auto fitted = [&]<class T>(ImageView<const T> image, Image<T>& storage) -> ImageView<const T> {
        if (image.empty()) return {};
        if (image.size() != size) {
            rescale(device, image, storage.resize(device, size));
            image = storage;
        }
        return image.crop({0, first_row, size.width, rows});
    };
    const auto doubled = [&](ImageView<const Rgba> picture, Eye& eye) -> ImageView<const Rgba> {
        double_width(device, fitted(picture, eye.scaled), eye.doubled.resize(device, {2 * size.width, rows}));
        return eye.doubled;
    };
    const DisparityPair& maps = scene.disparity;
    material_.doubled = {doubled(scene.pair.left, left_), doubled(scene.pair.right, right_)};
    material_.disparity = {
        fitted(maps.left, left_.disparity),
        fitted(maps.right, right_.disparity),
        {fitted(maps.confidence.left, left_.confidence), fitted(maps.confidence.right, right_.confidence)}};
    material_.view_disparity = fitted(scene.view_disparity, view_disparity_);
    ++material_.revision;
    key_ = key;
    return material_;
}

}  // namespace midview
