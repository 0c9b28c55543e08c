// The filling of occlusions and mismatches in a disparity map. Each unknown pixel casts rays to the nearest known
// surfaces, and extrapolates each surface at its own slant. It takes the median of these candidates, weighted by colour
// and distance. A candidate that would hide what the other eye sees there gets almost no weight, which makes occlusions
// fill from the background. The occlusions of a new view are filled later, by the shaders in shaders/rules/ and
// shaders/classic/.
#include "core/for_each_pixel.hpp"
#include "core/integers.hpp"
#include "stereo/refine/filters.hpp"
#include "stereo/refine/known_pixels.hpp"
#include "vision/imgproc/weighted_median.hpp"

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

template <int Rays>
struct FillAlongRays {
    /// The edge of a known region is its least reliable part, so a ray reads about this many pixels further in if it
    /// can.
    static constexpr int kInset = 4;
    static constexpr int kHalvingDistance = 100;
    static constexpr int kOccluderDivisor = 20;

    Side side;
    ImageView<const Rgba> colour;
    ImageView<const Disparity> map;
    ImageView<const Disparity> other;
    ImageView<const Slope> slopes;
    KnownPixels known;
    DisparityRange range;
    ImageView<Disparity> filled;

    /// What each ray has found. The loops over these arrays have no branches, so the CPU runs them as vectors.
    struct Hits {
        int steps[Rays];  ///< 0 if the ray found nothing.
        int distance[Rays];
        int disparity[Rays];
        int rise[Rays];  ///< Of the surface on its way to the pixel, times kSlopeRun.
        unsigned colour[Rays];
    };

    /// The ray is a template parameter, so that its direction folds into constants on the CPU too.
    template <int Ray = 0>
    MIDVIEW_HD void cast_rays(int x, int y, Hits& hits) const {
        constexpr bool forwards = Ray % 2 == 0;
        constexpr LineFamily family = LineFamily::number(Ray / 2);
        const int steps = known.steps_to_nearest<Ray / 2, forwards>(x, y);
        const auto end_of_ray = [&](int length, int& u, int& v) {
            const int major = family.major_is_x ? x : y;
            const int drift = family.drift(major + length) - family.drift(major);
            u = x + (family.major_is_x ? length : drift);
            v = y + (family.major_is_x ? drift : length);
        };
        constexpr int inset = (forwards ? 1 : -1) * ((kInset * 64 + family.step_length / 2) / family.step_length);
        int u = 0, v = 0;
        end_of_ray(steps + inset, u, v);
        const int length = steps + inset * int(map.contains(u, v) && map(u, v) != kUnknownDisparity);
        end_of_ray(length, u, v);

        const Slope slope = slopes(unsigned(u) / kBlock, unsigned(v) / kBlock);
        hits.steps[Ray] = steps;
        hits.distance[Ray] = std::abs(length) * family.step_length >> 6;
        hits.disparity[Ray] = map(u, v);
        hits.rise[Ray] = slope.x * (x - u) + slope.y * (y - v);
        hits.colour[Ray] = __builtin_bit_cast(unsigned, colour(u, v));
        if constexpr (Ray + 1 < Rays) cast_rays<Ray + 1>(x, y, hits);
    }

    /// Returns whether an unknown pixel's aligned 2x2 cell is all unknown and of nearly one colour. Its pixels' rays
    /// and weights would then hardly differ, so the first is filled for all.
    MIDVIEW_HD bool shares_cell(int x, int y) const {
        const int left = x & ~1, top = y & ~1;
        if (left + 1 >= map.width || top + 1 >= map.height) return false;
        int highest = map(left, top), contrast = 0;
        MIDVIEW_UNROLL
        for (int n = 1; n < 4; ++n) {
            highest = std::max<int>(highest, map(left + n % 2, top + n / 2));
            contrast = std::max(contrast, colour_distance(colour(left, top), colour(left + n % 2, top + n / 2)));
        }
        return highest == kUnknownDisparity && contrast <= kHalvingContrast;
    }

    MIDVIEW_HD bool select(int x, int y) const {
        if (map(x, y) == kUnknownDisparity) return (x | y) % 2 == 0 || !shares_cell(x, y);
        filled(x, y) = map(x, y);
        return false;
    }

    MIDVIEW_HD void operator()(int x, int y) const {
        const auto disparity = Disparity(vote(x, y));
        filled(x, y) = disparity;
        if ((x | y) % 2 == 0 && shares_cell(x, y))
            filled(x + 1, y) = filled(x, y + 1) = filled(x + 1, y + 1) = disparity;
    }

    MIDVIEW_HD int vote(int x, int y) const {
        Hits hits;
        cast_rays(x, y, hits);
        int disparities[Rays], other_columns[Rays], seen_by_other[Rays];
        MIDVIEW_LANES
        for (int ray = 0; ray < Rays; ++ray) {
            const int extrapolated = hits.disparity[ray] + hits.rise[ray] / kSlopeRun;
            disparities[ray] = std::min(std::max(extrapolated, range.min * kSubpixels), range.max * kSubpixels);
            other_columns[ray] = other_column(side, x, disparities[ray]);
        }
        MIDVIEW_UNROLL
        for (int ray = 0; ray < Rays; ++ray) {
            const bool inside = unsigned(other_columns[ray]) < unsigned(other.width);
            seen_by_other[ray] = inside ? other(other_columns[ray], y) : kUnknownDisparity;
        }
        WeightedMedian<Rays> votes;
        const Rgba own = colour(x, y);
        MIDVIEW_LANES
        for (int ray = 0; ray < Rays; ++ray) {
            const int nearness = small_quotient(kHalvingDistance * 256, kHalvingDistance + hits.distance[ray]);
            const unsigned weight = likeness(own, {Grey(hits.colour[ray]), Grey(hits.colour[ray] >> 8),
                                                   Grey(hits.colour[ray] >> 16), 255}) *
                                    nearness;
            const int seen = seen_by_other[ray];
            const bool hides = (seen != kUnknownDisparity) & (seen < disparities[ray] - 2 * kSubpixels);
            const int votes_for = 1 + int(hides ? weight / kOccluderDivisor : weight);
            votes.set(ray, disparities[ray], votes_for & -int(hits.steps[ray] != 0));
        }
        // If no ray finds a surface, the pixel takes the disparity nearest to zero, which moves the picture least.
        const int unmoved = std::min(std::max(0, range.min), range.max) * kSubpixels;
        return votes.value(unmoved);
    }
};

}  // namespace

void HoleFiller::fill(const Device& device, Side side, ImageView<const Rgba> colour, EyePair<Disparity> maps,
                      DisparityRange range, int directions, ImageView<Disparity> filled) {
    const ImageView<const Disparity> map = eye_of(maps, side);
    const Size blocks{ceil_div(map.width, kBlock), ceil_div(map.height, kBlock)};
    for_each_pixel(device, blocks, SumSlopes{map, sums_.resize(device, blocks)});
    for_each_pixel(device, blocks, AverageSlopes{sums_, slopes_.resize(device, blocks)});
    const Size words = KnownPixels::size_for(map.size(), directions / 2);
    for_each_pixel(device, words, MarkKnownPixels{{known_bits_.resize(device, words), map.size()}, map});
    const KnownPixels known{{known_bits_, map.size()}};
    const auto run = [&]<int Rays>() {
        for_each_selected_pixel(
            device, map.size(),
            FillAlongRays<Rays>{side, colour, map, eye_of(maps, opposite(side)), slopes_, known, range, filled});
    };
    if (directions == 4) return run.operator()<4>();
    directions == 8 ? run.operator()<8>() : run.operator()<16>();
}

}  // namespace midview
