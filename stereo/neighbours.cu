#include "stereo/neighbours.hpp"

#include "core/for_each_pixel.hpp"

namespace midview {
namespace {

/// One thread handles one pixel. Most leave at once, because both matches agree or the pair is sure of its own.
struct ConsultNeighbour {
    static constexpr int kRadiusX = 2, kRadiusY = 1;
    static constexpr int kPatchPixels = (2 * kRadiusX + 1) * (2 * kRadiusY + 1);
    /// A pixel's cost is its colour difference, summed over the channels and truncated at this.
    static constexpr int kTruncation = 60;
    static constexpr Confidence kSure = 192, kSupplied = 128;

    int towards_other;  ///< The sign with which a disparity leads from this eye to the other.
    ImageView<const Rgba> colour;
    ImageView<const Rgba> other_eye;
    ImageView<const Disparity> own;
    ImageView<const Confidence> own_confidence;
    NeighbourMatch neighbour;
    DepthPool::Maps mended;

    /// Returns the cost of the patch around a pixel against a picture that shows it `shift` sixteenths to the right.
    MIDVIEW_HD int patch_cost(ImageView<const Rgba> picture, int x, int y, int shift) const {
        const int column = x + whole_pixels(shift);
        if (!picture.contains(column, y)) return kPatchPixels * kTruncation;
        int cost = 0;
        for (int dy = -kRadiusY; dy <= kRadiusY; ++dy) {
            MIDVIEW_UNROLL
            for (int dx = -kRadiusX; dx <= kRadiusX; ++dx) {
                const int difference =
                    colour_distance(colour.clamped(x + dx, y + dy), picture.clamped(column + dx, y + dy));
                cost += difference < kTruncation ? difference : kTruncation;
            }
        }
        return cost;
    }

    /// A surface is occluded on at most one side, so the better side counts.
    MIDVIEW_HD int cost(int x, int y, int disparity) const {
        return std::min(
            patch_cost(other_eye, x, y, towards_other * disparity),
            patch_cost(neighbour.colour, x, y, -towards_other * int(float(disparity) * neighbour.baseline)));
    }

    MIDVIEW_HD void operator()(int x, int y) const {
        int disparity = own(x, y);
        Confidence confidence = own_confidence(x, y);
        const int raw =
            confidence < kSure ? neighbour.disparity(x / neighbour.factor, y / neighbour.factor) : kUnknownDisparity;
        if (raw != kUnknownDisparity) {
            constexpr int kLargest = kMaxDisparity * kSubpixels;
            const int offered =
                clamp_index(int(float(raw * neighbour.factor) / neighbour.baseline) + kLargest, 2 * kLargest) -
                kLargest;
            const bool agrees = std::abs(offered - disparity) <= kSubpixels;
            const bool better = !agrees && 3 * (cost(x, y, offered) + 2 * kPatchPixels) < 2 * cost(x, y, disparity);
            if (better) disparity = offered;
            if (better || (agrees && confidence < kSupplied)) confidence = kSupplied;
        }
        mended.disparity(x, y) = Disparity(disparity);
        mended.confidence(x, y) = confidence;
    }
};

}  // namespace

void consult_neighbour(const Device& device, Side side, const NeighbourMatch& neighbour, DepthPool& pool,
                       Frame& frame) {
    const SourceView eye = frame.eye(side);
    for_each_pixel(device, eye.colour.size(),
                   ConsultNeighbour{side == Side::left ? -1 : 1, eye.colour, frame.eye(opposite(side)).colour,
                                    eye.disparity, eye.confidence, neighbour, pool.allocate(device, frame.eye(side))});
}

}  // namespace midview
