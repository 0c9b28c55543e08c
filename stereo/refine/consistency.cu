// Comparisons of one eye's map with the other's: the left-right consistency check, and the confidence.
#include <algorithm>

#include "core/for_each_pixel.hpp"
#include "stereo/refine/filters.hpp"

namespace midview {
namespace {

struct CheckConsistency {
    Side side;
    ImageView<const Disparity> own;
    ImageView<const Disparity> other;
    int tolerance;
    ImageView<Disparity> checked;

    MIDVIEW_HD void operator()(int x, int y) const {
        const Disparity disparity = own(x, y);
        const int other_x = other_column(side, x, disparity);
        const bool confirmed = other.contains(other_x, y) && std::abs(other(other_x, y) - disparity) <= tolerance;
        checked(x, y) = confirmed ? disparity : kUnknownDisparity;
    }
};

struct ComputeConfidence {
    static constexpr int kMaxDisparityPenalty = 63;
    static constexpr int kMaxColourPenalty = 128;

    Side side;
    ImageView<const Rgba> colour;
    ImageView<const Rgba> other_colour;
    ImageView<const Disparity> map;
    ImageView<const Disparity> other_map;
    ImageView<const Disparity> checked;
    ImageView<Confidence> confidence;

    MIDVIEW_HD void operator()(int x, int y) const {
        const int disparity = map(x, y);
        const int other_x = other_column(side, x, disparity);
        int penalty = 0;
        if (map.contains(other_x, y)) {
            penalty = std::min(2 * std::abs(other_map(other_x, y) - disparity), int(kMaxDisparityPenalty)) +
                      std::min(colour_distance(colour(x, y), other_colour(other_x, y)), int(kMaxColourPenalty));
        }
        confidence(x, y) = Confidence(
            std::abs(checked(x, y) - disparity) <= kSubpixels && checked(x, y) != kUnknownDisparity ? 255 - penalty
                                                                                                    : 0);
    }
};

}  // namespace

void check_consistency(const Device& device, Side side, ImageView<const Disparity> own,
                       ImageView<const Disparity> other, int tolerance, ImageView<Disparity> checked) {
    for_each_pixel(device, own.size(), CheckConsistency{side, own, other, tolerance, checked});
}

void compute_confidence(const Device& device, Side side, const StereoPair& pair, EyePair<Disparity> maps,
                        ImageView<const Disparity> checked, ImageView<Confidence> confidence) {
    const Side other = opposite(side);
    for_each_pixel(device, pair.size(),
                   ComputeConfidence{side, eye_of(pair, side), eye_of(pair, other), eye_of(maps, side),
                                     eye_of(maps, other), checked, confidence});
}

}  // namespace midview
