#include "rig/thumbnails.hpp"

#include <algorithm>
#include <cmath>

#include "core/colour.hpp"
#include "core/for_each_pixel.hpp"

namespace midview {
namespace {

constexpr double kMostPixels = 140'000;

/// A tent filter, twice as wide as a thumbnail pixel. A box would alias: fine texture would look different in the two
/// eyes unless its disparity were a multiple of the factor.
template <int kFactor>
struct Shrink {
    ImageView<const Rgba> eye;
    int any_factor;  ///< Used if kFactor is 0. A constant lets a CPU unroll the loops.
    ImageView<Rgba> colour;
    ImageView<Grey> grey;

    /// Of a pixel that lies `offset` from the first of the factor's own.
    MIDVIEW_HD static int weight(int offset, int factor) { return 2 * factor - std::abs(2 * offset + 1 - factor); }

    MIDVIEW_HD void operator()(int x, int y) const {
        const int factor = kFactor > 0 ? kFactor : any_factor;
        const int first = -(factor / 2);
        const int end = factor + factor / 2;
        Channels sums{};
        for (int dy = first; dy < end; ++dy) {
            const Rgba* row = eye.row(clamp_index(y * factor + dy, eye.height));
            Channels in_row{};
            for (int dx = first; dx < end; ++dx) {
                in_row += channels(row[clamp_index(x * factor + dx, eye.width)]) * weight(dx, factor);
            }
            sums += in_row * weight(dy, factor);
        }
        const float share = 1 / float(4 * factor * factor * factor * factor);
        const auto mean = [share](int sum) { return std::uint8_t(lrintf(float(sum) * share)); };
        const Rgba pixel{mean(sums[0]), mean(sums[1]), mean(sums[2]), 255};
        colour(x, y) = pixel;
        grey(x, y) = luma(pixel);
    }
};

}  // namespace

int thumbnail_factor(Size eye) {
    const int for_area = int(std::ceil(std::sqrt(double(eye.area()) / kMostPixels)));
    return std::max({1, for_area, ceil_div(std::max(eye.width, eye.height), kMaxThumbnailSide)});
}

Thumbnails ThumbnailMaker::shrink(const Device& device, const StereoPair& eyes, int factor) {
    const Size size{eyes.size().width / factor, eyes.size().height / factor};
    for (int eye = 0; eye < 2; ++eye) {
        const ImageView<const Rgba> source = eye == 0 ? eyes.left : eyes.right;
        const ImageView<Rgba> colour = colour_[eye].resize(device, size);
        const ImageView<Grey> grey = grey_[eye].resize(device, size);
        if (factor == 2) {
            for_each_pixel(device, size, Shrink<2>{source, factor, colour, grey});
        } else {
            for_each_pixel(device, size, Shrink<0>{source, factor, colour, grey});
        }
    }
    return {{colour_[0], colour_[1]}, {grey_[0], grey_[1]}, factor};
}

}  // namespace midview
