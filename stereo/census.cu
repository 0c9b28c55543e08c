#include "stereo/census.hpp"

#include "core/for_each_pixel.hpp"

namespace midview {
namespace {

struct CensusTransform {
    ImageView<const Grey> grey;
    ImageView<CensusCode> codes;

    MIDVIEW_HD void operator()(int x, int y) const {
        codes(x, y) = census_code([&](int dx, int dy) -> int { return grey.clamped(x + dx, y + dy); });
    }
};

}  // namespace

void census_transform(const Device& device, ImageView<const Grey> grey, ImageView<CensusCode> codes) {
    for_each_pixel(device, grey.size(), CensusTransform{grey, codes});
}

}  // namespace midview
