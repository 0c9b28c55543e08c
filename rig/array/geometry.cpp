#include "rig/array/geometry.hpp"

#include <algorithm>
#include <cmath>

namespace midview {
namespace {

/// Returns the number of the gap between `count` rising coordinates that holds `value` or is nearest to it, and the
/// share of that gap which lies before the value.
template <class Coordinate>
std::pair<int, float> find_gap(int count, float value, Coordinate coordinate) {
    int gap = 0;
    while (gap + 2 < count && coordinate(gap + 1) <= value) ++gap;
    return {gap, (value - coordinate(gap)) / (coordinate(gap + 1) - coordinate(gap))};
}

}  // namespace

ArrayGeometry ArrayGeometry::regular(Size grid) {
    ArrayGeometry geometry{.grid = grid, .cameras = {}};
    const auto gaps = float(grid.width - 1);
    for (int row = 0; row < grid.height; ++row) {
        for (int column = 0; column < grid.width; ++column) {
            geometry.cameras.push_back({{float(column) / gaps, float(row) / gaps}, {}});
        }
    }
    return geometry;
}

std::vector<PairWeight> ArrayGeometry::pairs_near(const Camera& camera) const {
    std::vector<PairWeight> pairs;
    const auto add_row = [&](int row, float weight) {
        const int first = row * grid.width;
        const auto place = [&](int column) { return cameras[first + column].place; };
        const auto [gap, along] = find_gap(grid.width, camera.x, [&](int column) { return place(column).x; });
        // On its row, a camera's own picture is the view from either of its pairs. Off the row they differ, so they are
        // cross-faded over a stretch that grows with the distance.
        constexpr float kWidestFade = 0.1f;
        const float distance =
            (std::abs(camera.y - place(0).y) + std::abs(camera.z)) / (place(gap + 1).x - place(gap).x);
        const float fade = std::min(distance, kWidestFade), to_camera = std::min(along, 1 - along);
        const int other = along < 0.5f ? gap - 1 : gap + 1;
        const bool fades = other >= 0 && other + 1 < grid.width && to_camera < fade;
        const float share = fades ? (1 - to_camera / fade) / 2 : 0;
        pairs.push_back({first + gap, weight * (1 - share)});
        if (fades) pairs.push_back({first + other, weight * share});
    };

    if (grid.height == 1) {
        add_row(0, 1);
    } else {
        const auto [row, along] = find_gap(grid.height, camera.y,
                                           [&](int index) { return cameras[std::size_t(index) * grid.width].place.y; });
        if (along < 1) add_row(row, std::min(1 - along, 1.0f));
        if (along > 0) add_row(row + 1, std::min(along, 1.0f));
    }
    std::ranges::stable_sort(pairs, std::greater(), &PairWeight::weight);
    return pairs;
}

}  // namespace midview
