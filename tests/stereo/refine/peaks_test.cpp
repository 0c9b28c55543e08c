#include "stereo/refine/peaks.hpp"

#include <vector>

#include "tests/support/devices.hpp"
#include "tests/support/images.hpp"

namespace midview {
namespace {

/// By flood fill.
void remove_peaks_plainly(Image<Disparity>& map, int min_area) {
    auto seen = make_image(map.size(), [&](int x, int y) { return map(x, y) == kUnknownDisparity; });
    for (int start = 0; start < int(map.size().area()); ++start) {
        if (std::exchange(seen.data()[start], true)) continue;
        std::vector<std::pair<int, int>> patch{{start % map.width(), start / map.width()}};
        for (std::size_t next = 0; next < patch.size(); ++next) {
            const auto [x, y] = patch[next];
            for (const auto& [u, v] : {std::pair{x - 1, y}, {x + 1, y}, {x, y - 1}, {x, y + 1}}) {
                if (!map.view().contains(u, v) || seen(u, v) || std::abs(map(u, v) - map(x, y)) > kSubpixels) continue;
                seen(u, v) = true;
                patch.emplace_back(u, v);
            }
        }
        if (int(patch.size()) >= min_area) continue;
        for (const auto& [x, y] : patch) map(x, y) = kUnknownDisparity;
    }
}

using Peaks = OnEachDevice;
ON_EACH_DEVICE(Peaks);

TEST_P(Peaks, EqualAFloodFill) {
    PeakRemover remover;
    for (Size size : {Size{1, 1}, Size{97, 61}, Size{333, 187}, Size{1, 200}}) {
        for (int steepness : {0, 1, 2, 3}) {  // From wide flat patches to thousands of small ones.
            auto map = make_image(size, [&](int x, int y) {
                return grey_texture(x, y, 1) < 90 ? kUnknownDisparity : Disparity(steepness * grey_texture(x, y) - 200);
            });
            auto on_device = to_device(device, map.view());
            remover.remove(device, 20 * steepness + 40, on_device);
            remove_peaks_plainly(map, 20 * steepness + 40);
            EXPECT_TRUE(same_pixels(to_host(device, on_device.view()), map));
        }
    }
}

}  // namespace
}  // namespace midview
