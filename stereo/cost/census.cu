#include "stereo/cost/census.hpp"

#include <algorithm>

#include "core/for_each_pixel.hpp"

namespace midview {
namespace {

/// With no column to clamp, a row of these vectorises on the CPU.
struct CensusOfInterior {
    ImageView<const Grey> grey;
    ImageView<CensusCode> codes;

    MIDVIEW_HD void operator()(int column, int y) const {
        const int x = column + kCensusRadiusX;
        codes(x, y) =
            census_code([&](int dx, int dy) -> int { return grey(x + dx, clamp_index(y + dy, grey.height)); });
    }
};

struct CensusOfSides {
    ImageView<const Grey> grey;
    ImageView<CensusCode> codes;
    int interior_width;

    MIDVIEW_HD void operator()(int column, int y) const {
        const int x = column < kCensusRadiusX ? column : column + interior_width;
        codes(x, y) = census_code([&](int dx, int dy) -> int { return grey.clamped(x + dx, y + dy); });
    }
};

}  // namespace

void census_transform(const Device& device, ImageView<const Grey> grey, ImageView<CensusCode> codes) {
    const int interior_width = std::max(grey.width - 2 * kCensusRadiusX, 0);
    for_each_pixel(device, {interior_width, grey.height}, CensusOfInterior{grey, codes});
    for_each_pixel(device, {grey.width - interior_width, grey.height}, CensusOfSides{grey, codes, interior_width});
}

}  // namespace midview
