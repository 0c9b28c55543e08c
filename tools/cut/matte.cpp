#include "tools/cut/matte.hpp"

namespace midview {

void apply_mask(ImageView<const Grey> mask, ImageView<Rgba> picture) {
    for (int y = 0; y < mask.height; ++y) {
        for (int x = 0; x < mask.width; ++x) {
            if (mask(x, y) == 0) {
                picture(x, y) = {};
                continue;
            }
            int sum = 0;
            for (int i = 0; i < 9; ++i) sum += mask.clamped(x + i % 3 - 1, y + i / 3 - 1);
            picture(x, y).a = std::uint8_t(sum / 9);
        }
    }
}

}  // namespace midview
