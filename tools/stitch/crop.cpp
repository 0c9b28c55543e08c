#include "tools/stitch/crop.hpp"

#include <vector>

namespace midview {

Rect largest_opaque_rect(ImageView<const Rgba> picture) {
    Rect best;
    std::vector<int> heights(picture.width + 1);  // Of the opaque run that ends in this row; the last stays 0.
    std::vector<int> rising;                      // Columns whose rectangles are still open to the right.
    for (int y = 0; y < picture.height; ++y) {
        rising.clear();
        for (int x = 0; x <= picture.width; ++x) {
            if (x < picture.width) heights[x] = picture(x, y).a != 0 ? heights[x] + 1 : 0;
            while (!rising.empty() && heights[rising.back()] >= heights[x]) {
                const int height = heights[rising.back()];
                rising.pop_back();
                const int left = rising.empty() ? 0 : rising.back() + 1;
                const Rect rect{left, y + 1 - height, x - left, height};
                if (rect.size().area() > best.size().area()) best = rect;
            }
            rising.push_back(x);
        }
    }
    return best;
}

}  // namespace midview
