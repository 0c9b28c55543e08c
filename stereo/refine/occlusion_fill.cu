// The filling of occlusions and mismatches in a disparity map. Each unknown pixel casts rays to the nearest known
// surfaces, and extrapolates each surface at its own slant. It takes the median of these candidates, weighted by colour
// and distance. A candidate that would hide what the other eye sees there gets almost no weight, which makes occlusions
// fill from the background. The occlusions of a new view are filled later, by the shaders in shaders/rules/ and
// shaders/classic/.
#include "core/for_each_pixel.hpp"
#include "stereo/refine/filters.hpp"
#include "stereo/refine/vote.hpp"

namespace midview {
namespace {

using Slope = HoleFiller::Slope;
using SlopeSums = HoleFiller::SlopeSums;

constexpr int kBlock = 8;  ///< A slope is estimated for each square of this side.
constexpr int kSlopeRun = 256;

/// Sums a block's disparity steps between known pixels that are kSpan apart. Steps that are large enough to be depth
/// edges are left out.
struct SumSlopes {
    static constexpr int kSpan = 4;

    ImageView<const Disparity> map;
    ImageView<SlopeSums> sums;

    MIDVIEW_HD void operator()(int block_x, int block_y) const {
        SlopeSums block{};
        MIDVIEW_UNROLL
        for (int n = 0; n < kBlock * kBlock / 4; ++n) {
            const int x = block_x * kBlock + 2 * (n % (kBlock / 2));
            const int y = block_y * kBlock + 2 * (n / (kBlock / 2));
            const int here = map.clamped(x, y);
            MIDVIEW_UNROLL
            for (int axis = 0; axis < 2; ++axis) {
                const int next_x = x + (axis == 0 ? kSpan : 0);
                const int next_y = y + (axis == 1 ? kSpan : 0);
                const int rise = map.clamped(next_x, next_y) - here;
                const int steepest = axis == 0 ? 3 * kSubpixels / 2 : 3 * kSubpixels;  // Floors are steeper than walls.
                const bool counts =
                    here != kUnknownDisparity && map.contains(next_x, next_y) && std::abs(rise) <= steepest;
                block.rise[axis] += counts ? rise : 0;
                block.count[axis] += counts;
            }
        }
        sums(block_x, block_y) = block;
    }
};

struct AverageSlopes {
    static constexpr int kRadius = 2;
    /// The average includes this many flat steps as a prior, so that a few stray steps make no slope.
    static constexpr int kFlatSteps = 25;

    ImageView<const SlopeSums> sums;
    ImageView<Slope> slopes;

    MIDVIEW_HD void operator()(int x, int y) const {
        SlopeSums total{{0, 0}, {kFlatSteps, kFlatSteps}};
        for (int v = std::max(y - kRadius, 0); v <= std::min(y + kRadius, sums.height - 1); ++v) {
            for (int u = std::max(x - kRadius, 0); u <= std::min(x + kRadius, sums.width - 1); ++u) {
                const SlopeSums block = sums(u, v);
                for (int axis = 0; axis < 2; ++axis) {
                    total.rise[axis] += block.rise[axis];
                    total.count[axis] += block.count[axis];
                }
            }
        }
        const auto slope = [&](int axis) {
            return std::int16_t(total.rise[axis] * (kSlopeRun / SumSlopes::kSpan) / total.count[axis]);
        };
        slopes(x, y) = {slope(0), slope(1)};
    }
};

struct RayDirection {
    int x;  ///< The components of a unit vector, in 64ths.
    int y;
};

/// Returns the direction of one of 16 rays. The first 4 and the first 8 are also evenly spread.
MIDVIEW_HD constexpr RayDirection ray_direction(int ray) {
    constexpr RayDirection first_quadrant[] = {{64, 0}, {45, 45}, {59, 24}, {24, 59}};
    const RayDirection base = first_quadrant[ray / 4];
    const RayDirection turned = ray % 2 == 0 ? base : RayDirection{-base.y, base.x};
    return ray % 4 < 2 ? turned : RayDirection{-turned.x, -turned.y};
}

template <int Rays>
struct FillAlongRays {
    /// A ray's step grows by its length divided by this, so that it crosses any hole in a few dozen steps.
    static constexpr int kGrowthDivisor = 6;
    /// The edge of a known region is its least reliable part, so a ray reads this many pixels further in if it can.
    static constexpr int kInset = 4;
    static constexpr int kHalvingDistance = 100;
    static constexpr int kOccluderDivisor = 20;

    Side side;
    ImageView<const Rgba> colour;
    ImageView<const Disparity> map;
    ImageView<const Disparity> other;
    ImageView<const Slope> slopes;
    DisparityRange range;
    ImageView<Disparity> filled;

    MIDVIEW_HD bool known(int x, int y) const { return map.contains(x, y) && map(x, y) != kUnknownDisparity; }

    MIDVIEW_HD bool hides_other_eyes_surface(int x, int y, int disparity) const {
        const int other_x = other_column(side, x, disparity);
        if (!other.contains(other_x, y) || other(other_x, y) == kUnknownDisparity) return false;
        return other(other_x, y) < disparity - 2 * kSubpixels;
    }

    /// The ray is a template parameter, so that its steps fold into constants on the CPU too.
    template <int Ray = 0>
    MIDVIEW_HD void cast_each_ray(int x, int y, WeightedMedian<Rays>& votes) const {
        cast_ray(x, y, Ray, votes);
        if constexpr (Ray + 1 < Rays) cast_each_ray<Ray + 1>(x, y, votes);
    }

    MIDVIEW_HD void cast_ray(int x, int y, int ray, WeightedMedian<Rays>& votes) const {
        const RayDirection direction = ray_direction(ray);
        const auto x_at = [&](int length) { return x + length * direction.x / 64; };
        const auto y_at = [&](int length) { return y + length * direction.y / 64; };
        int length = ray < 4 ? 1 : 2;
        while (map.contains(x_at(length), y_at(length)) && map(x_at(length), y_at(length)) == kUnknownDisparity) {
            length += 1 + length / kGrowthDivisor;
        }
        if (!map.contains(x_at(length), y_at(length))) return votes.set(ray, 0, 0);
        if (known(x_at(length + kInset), y_at(length + kInset))) length += kInset;

        const int u = x_at(length);
        const int v = y_at(length);
        const Slope slope = slopes(u / kBlock, v / kBlock);
        const int extrapolated = map(u, v) + (slope.x * (x - u) + slope.y * (y - v)) / kSlopeRun;
        const int disparity = std::min(std::max(extrapolated, range.min * kSubpixels), range.max * kSubpixels);
        const int weight =
            likeness(colour(x, y), colour(u, v)) * (kHalvingDistance * 256 / (kHalvingDistance + length));
        votes.set(ray, disparity, 1 + (hides_other_eyes_surface(x, y, disparity) ? weight / kOccluderDivisor : weight));
    }

    MIDVIEW_HD void operator()(int x, int y) const {
        filled(x, y) = map(x, y);
        if (map(x, y) != kUnknownDisparity) return;
        WeightedMedian<Rays> votes;
        cast_each_ray(x, y, votes);
        // If no ray finds a surface, the pixel takes the disparity nearest to zero, which moves the picture least.
        const int unmoved = std::min(std::max(0, range.min), range.max) * kSubpixels;
        filled(x, y) = Disparity(votes.value(unmoved));
    }
};

}  // namespace

void HoleFiller::fill(const Device& device, Side side, ImageView<const Rgba> colour, EyePair<Disparity> maps,
                      DisparityRange range, int directions, ImageView<Disparity> filled) {
    const ImageView<const Disparity> map = eye_of(maps, side);
    const Size blocks{ceil_div(map.width, kBlock), ceil_div(map.height, kBlock)};
    for_each_pixel(device, blocks, SumSlopes{map, sums_.resize(device, blocks)});
    for_each_pixel(device, blocks, AverageSlopes{sums_, slopes_.resize(device, blocks)});
    const auto run = [&]<int Rays>() {
        for_each_pixel(device, map.size(),
                       FillAlongRays<Rays>{side, colour, map, eye_of(maps, opposite(side)), slopes_, range, filled});
    };
    if (directions == 4) return run.operator()<4>();
    directions == 8 ? run.operator()<8>() : run.operator()<16>();
}

}  // namespace midview
