// The matching costs, which say how unlike a left pixel and a right pixel are.
//
//   Cost::census  The Hamming distance of the two census codes, from 0 to 32: census_code() and census_distance().
//                 A match that leaves the picture costs kNeutralCensusCost.
//   Cost::grey    The absolute difference of luma, truncated at cost_limit().
//   Cost::colour  The sum of the three channels' absolute differences, truncated at cost_limit().
//
// For grey and colour, a match that leaves the picture takes the pixel at its edge. SGM alone differs: it averages the
// differences over a window (cost_volume.hpp). Storing costs is slow, so most matchers fuse them into their kernels:
//
//   Matcher             Back end  Where its costs are computed
//   local and BP        CPU       CostRows::compute in stereo/cost/cost_rows.cpp, or for census in a box as SGM does
//   local               CUDA      StripCosts::at in stereo/local/strip_costs.cuh, fused with aggregation
//   local               OpenGL    shaders/match/cost.frag
//   BP                  CUDA      RunPixels::scores in stereo/bp/solve_cuda.cu, as the data term
//   SGM, census         CPU       CensusRun in stereo/cost/label_vectors.hpp, fused with aggregation
//   SGM, fused engine   CUDA      CensusCosts in stereo/sgm/fused/half_line.cuh, fused with aggregation
//   SGM, anything else  both      stereo/cost/cost_volume.cu, which stores a cost volume
#pragma once

#include <cstdint>

#include "core/stereo.hpp"
#include "stereo/matcher.hpp"

namespace midview {

using CensusCode = std::uint32_t;

inline constexpr int kCensusRadiusX = 3;
inline constexpr int kCensusRadiusY = 2;
inline constexpr int kCensusBits = 32;

/// The census cost of a match that leaves the picture. It is worse than most true matches and better than most false
/// ones, so the strip that only one eye sees follows its neighbours.
inline constexpr int kNeutralCensusCost = 12;

/// The census window is 7x5 without its centre and its two top corners. That leaves 32 neighbours, and a shape that
/// mirroring does not change.
MIDVIEW_HD constexpr bool in_census_window(int dx, int dy) {
    return (dx != 0 || dy != 0) && !(dy == -kCensusRadiusY && dx * dx == kCensusRadiusX * kCensusRadiusX);
}

/// Returns a pixel's census code, which has one bit for each neighbour, set where the neighbour is darker than the
/// centre. `grey(dx, dy)` gives a neighbour's level. The first neighbour in reading order is the top bit.
template <class Neighbours>
MIDVIEW_HD CensusCode census_code(Neighbours grey) {
    const int centre = grey(0, 0);
    CensusCode code = 0;
    MIDVIEW_UNROLL
    for (int dy = -kCensusRadiusY; dy <= kCensusRadiusY; ++dy) {
        MIDVIEW_UNROLL
        for (int dx = -kCensusRadiusX; dx <= kCensusRadiusX; ++dx) {
            if (!in_census_window(dx, dy)) continue;
#ifdef __CUDA_ARCH__
            code = __funnelshift_l(grey(dx, dy) - centre, code, 1);  // Shifts in the difference's sign bit.
#else
            code = code << 1 | CensusCode(grey(dx, dy) < centre);
#endif
        }
    }
    return code;
}

/// Returns the Hamming distance of two codes, which is the census cost.
MIDVIEW_HD int census_distance(CensusCode a, CensusCode b) {
#ifdef __CUDA_ARCH__
    return __popc(a ^ b);
#else
    return __builtin_popcount(a ^ b);
#endif
}

/// Writes the census code of every pixel. The picture is extended by repeating its edges.
void census_transform(const Device& device, ImageView<const Grey> grey, ImageView<CensusCode> codes);

/// This truncation is so high that it has no effect.
inline constexpr int kNoTruncation = 255;

/// Returns the highest cost of a pixel. `truncation` is in levels of one channel, and does not apply to census.
constexpr int cost_limit(Cost cost, int truncation) {
    return cost == Cost::census ? kCensusBits : cost == Cost::colour ? 3 * truncation : truncation;
}

/// Views of the images from which a cost is computed.
struct CostImages {
    Cost cost = Cost::census;
    int limit = 0;
    Size size;
    /// Only the pair that belongs to `cost` is read.
    GreyPair grey;
    StereoPair colour;
    EyePair<CensusCode> census;
};

/// Returns the inputs of the task's cost. For census, it queues the transform of both eyes into `census_storage`. The
/// result holds views of the task's pictures and of that storage.
CostImages prepare_cost_images(const Device& device, const MatchTask& task, int truncation,
                               EyeImages<CensusCode>& census_storage);

/// Returns the bytes that prepare_cost_images() puts into its storage.
inline std::size_t census_bytes(Size size, Cost cost) {
    return cost == Cost::census ? 2 * size.area() * sizeof(CensusCode) : 0;
}

#ifdef __CUDACC__
/// Loads a grey level, a colour or a census code as one word. `x` is clamped to the picture, and `y` must lie in it.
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
#endif

}  // namespace midview
