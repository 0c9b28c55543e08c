// How kernels read the pixels of a CostImages.
#pragma once

#include "core/stereo.hpp"
#include "stereo/cost/cost_images.hpp"

namespace midview {

/// A grey level, a colour or a census code as one word, from the picture extended by its sides.
template <Cost kCost, Side kSide>
__device__ unsigned load_pixel(const CostImages& images, int x, int y) {
    const auto address = [&](const auto& pair) {
        const auto& image = kSide == Side::left ? pair.left : pair.right;
        return image.data + (unsigned(y * image.stride) + unsigned(__vimin_s32_relu(x, images.size.width - 1)));
    };
    if (kCost == Cost::grey) return __ldg(address(images.grey));
    if (kCost == Cost::colour) return __ldg(reinterpret_cast<const unsigned*>(address(images.colour)));
    return __ldg(address(images.census));
}

}  // namespace midview
