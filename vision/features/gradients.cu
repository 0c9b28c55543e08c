#include "vision/features/gradients.hpp"

#include "core/for_each_pixel.hpp"

namespace midview {
namespace {

struct Sobel {
    ImageView<const Grey> grey;
    ImageView<Gradient> gradients;

    MIDVIEW_HD void operator()(int x, int y) const {
        if (x == 0 || y == 0 || x == grey.width - 1 || y == grey.height - 1) {
            gradients(x, y) = {0, 0};
            return;
        }
        const auto at = [&](int dx, int dy) -> int { return grey(x + dx, y + dy); };
        const int falling = at(1, 1) - at(-1, -1);
        const int rising = at(1, -1) - at(-1, 1);
        gradients(x, y) = {std::int16_t(falling + rising + 2 * (at(1, 0) - at(-1, 0))),
                           std::int16_t(falling - rising + 2 * (at(0, 1) - at(0, -1)))};
    }
};

}  // namespace

void sobel(const Device& device, ImageView<const Grey> grey, ImageView<Gradient> gradients) {
    for_each_pixel(device, grey.size(), Sobel{grey, gradients});
}

}  // namespace midview
