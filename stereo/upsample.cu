#include "stereo/upsample.hpp"

#include "core/for_each_pixel.hpp"
#include "vision/imgproc/weighted_median.hpp"

namespace midview {
namespace {

struct JointBilateralUpsample {
    static constexpr int kRadius = 2;
    /// The squared gradient that noise alone gives. Where a patch has no more, the coarse value is kept.
    static constexpr int kNoiseEnergy = 1500;

    Side side;
    ImageView<const Disparity> coarse;
    ImageView<const Confidence> coarse_confidence;
    ImageView<const Rgba> coarse_colour;
    ImageView<const Rgba> colour;
    ImageView<const Grey> grey;
    ImageView<const Grey> other_grey;
    DisparityRange range;
    ImageView<Disparity> map;
    ImageView<Confidence> confidence;

    /// Chooses the surface of the most similar of the four nearest coarse pixels, and interpolates on that surface.
    MIDVIEW_HD int interpolate(int x, int y, Confidence& coarse_trust) const {
        int disparities[4];
        int chosen = 0;
        int best = -1;
        const auto nearness = [](int n) { return (n % 2 == 0 ? 3 : 1) * (n / 2 == 0 ? 3 : 1); };
        MIDVIEW_UNROLL
        for (int n = 0; n < 4; ++n) {
            const int u = clamp_index(x / 2 + n % 2 * (x % 2 * 2 - 1), coarse.width);
            const int v = clamp_index(y / 2 + n / 2 * (y % 2 * 2 - 1), coarse.height);
            disparities[n] = coarse(u, v);
            const int weight = nearness(n) * likeness(colour(x, y), coarse_colour(u, v));
            if (weight <= best) continue;
            best = weight;
            chosen = disparities[n];
            coarse_trust = coarse_confidence(u, v);
        }
        int sum = 0;
        MIDVIEW_UNROLL
        for (int n = 0; n < 4; ++n)
            sum += nearness(n) * (std::abs(disparities[n] - chosen) <= kSubpixels ? disparities[n] : chosen);
        return (sum + 4) >> 3;  // The weights sum to 16, and disparities double.
    }

    /// Takes one Lucas-Kanade step over 5x3 pixels. Each eye's mean is subtracted, so that exposure does not matter.
    MIDVIEW_HD int refine_subpixel(int x, int y, int disparity) const {
        const int sign = side == Side::left ? -1 : 1;
        const int other_x = x + (sign * disparity >> kSubpixelBits);
        const int fraction = sign * disparity & (kSubpixels - 1);
        const bool inside = std::min(x, other_x) >= kRadius + 1 && std::max(x, other_x) < grey.width - kRadius - 1;
        if (!inside) return disparity;
        int errors = 0;
        int gradients = 0;
        int products = 0;
        int squares = 0;
        MIDVIEW_UNROLL
        for (int dy = -1; dy <= 1; ++dy) {
            const Grey* own = grey.row(clamp_index(y + dy, grey.height)) + x;
            const Grey* other = other_grey.row(clamp_index(y + dy, grey.height)) + other_x;
            MIDVIEW_UNROLL
            for (int dx = -kRadius; dx <= kRadius; ++dx) {
                const int ahead = other[dx + 1] - other[dx];
                const int error = kSubpixels * (own[dx] - other[dx]) - fraction * ahead;
                const int gradient = own[dx + 1] - own[dx - 1] + 2 * ahead;  // The gradient, scaled by four.
                errors += error;
                gradients += gradient;
                products += error * gradient;
                squares += gradient * gradient;
            }
        }
        constexpr int samples = 3 * (2 * kRadius + 1);
        const int energy = squares - gradients * gradients / samples;
        const int step = sign * 4 * (products - errors * gradients / samples) / (energy + kNoiseEnergy);
        return disparity + std::min(std::max(step, -kSubpixels / 2), kSubpixels / 2);
    }

    MIDVIEW_HD void operator()(int x, int y) const {
        Confidence coarse_trust = 0;
        int disparity = interpolate(x, y, coarse_trust);
        if (coarse_trust > 0) disparity = refine_subpixel(x, y, disparity);
        map(x, y) = Disparity(std::min(std::max(disparity, range.min * kSubpixels), range.max * kSubpixels));
        confidence(x, y) = coarse_trust;
    }
};

}  // namespace

void upsample_maps(const Device& device, const Frame& coarse, const GreyPair& grey, DepthPool& pool, Frame& fine) {
    for (Side side : kSides) {
        const SourceView& from = coarse.eye(side);
        SourceView& to = fine.eye(side);
        const DepthPool::Maps maps = pool.allocate(device, to);
        for_each_pixel(
            device, to.colour.size(),
            JointBilateralUpsample{side, from.disparity, from.confidence, from.colour, to.colour, eye_of(grey, side),
                                   eye_of(grey, opposite(side)), fine.range, maps.disparity, maps.confidence});
    }
}

}  // namespace midview
