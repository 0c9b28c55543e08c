#include "stereo/cost/matching_cost.hpp"

#include <algorithm>

#include "core/for_each_pixel.hpp"

namespace midview {
namespace {

/// The census transform of the columns whose windows stay inside the picture. It clamps no column, so it vectorises on
/// the CPU.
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

CostImages prepare_cost_images(const Device& device, const MatchTask& task, int truncation,
                               EyeImages<CensusCode>& census_storage) {
    if (task.cost == Cost::census) {
        census_storage.resize(device, task.size());
        for (Side side : kSides) census_transform(device, eye_of(task.grey, side), census_storage[side]);
    }
    return {task.cost, cost_limit(task.cost, truncation), task.size(), task.grey, task.colour, census_storage.pair()};
}

}  // namespace midview
