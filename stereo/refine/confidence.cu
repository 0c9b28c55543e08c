#include "stereo/refine/confidence.hpp"

#include <algorithm>

#include "core/for_each_pixel.hpp"

namespace midview {
namespace {

struct RateConfidence {
    static constexpr int kMostForDisparity = 63;
    static constexpr int kMostForColour = 128;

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
        int doubt = 0;
        if (map.contains(other_x, y)) {
            doubt = std::min(2 * std::abs(other_map(other_x, y) - disparity), int(kMostForDisparity)) +
                    std::min(colour_distance(colour(x, y), other_colour(other_x, y)), int(kMostForColour));
        }
        confidence(x, y) = Confidence(
            std::abs(checked(x, y) - disparity) <= kSubpixels && checked(x, y) != kUnknownDisparity ? 255 - doubt : 0);
    }
};

}  // namespace

void rate_confidence(const Device& device, Side side, const StereoPair& pair, EyePair<Disparity> maps,
                     ImageView<const Disparity> checked, ImageView<Confidence> confidence) {
    const Side other = opposite(side);
    for_each_pixel(device, pair.size(),
                   RateConfidence{side, eye_of(pair, side), eye_of(pair, other), eye_of(maps, side),
                                  eye_of(maps, other), checked, confidence});
}

}  // namespace midview
