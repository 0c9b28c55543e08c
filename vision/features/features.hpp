// A picture's corners with their descriptors. Nothing here waits for the device, and both back ends give the same bits.
#pragma once

#include "vision/features/corners.hpp"
#include "vision/features/descriptors.hpp"

namespace midview {

/// In the device's memory.
struct Features {
    ImageView<const Grey> grey;
    ImageView<const Gradient> gradients;
    ListView<const Point> corners;
    const Descriptor* descriptors = nullptr;
};

class FeatureFinder {
public:
    /// The result lasts until the next call.
    Features find(const Device& device, ImageView<const Grey> grey, const CornerSettings& settings) {
        sobel(device, grey, gradients_.resize(device, grey.size()));
        const ListView<const Point> corners = detector_.detect(device, gradients_, settings);
        describe(device, gradients_, corners, descriptors_.resize(device, {corners.capacity, 1}).data);
        return {grey, gradients_, corners, descriptors_.data()};
    }

private:
    Image<Gradient> gradients_;
    CornerDetector detector_;
    Image<Descriptor> descriptors_;
};

}  // namespace midview
