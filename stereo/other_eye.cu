#include "stereo/other_eye.hpp"

#include "core/for_each_pixel.hpp"
#include "core/portable.hpp"

namespace midview {
namespace {

/// Disparities are stored above kUnknownDisparity, so that cleared memory reads as unknown.
struct Land {
    Side side;
    ImageView<const Disparity> map;
    ImageView<int> nearest;

    MIDVIEW_HD void operator()(int x, int y) const {
        const int other_x = other_column(side, x, map(x, y));
        if (nearest.contains(other_x, y)) atomic_max(nearest(other_x, y), map(x, y) - kUnknownDisparity);
    }
};

struct Narrow {
    ImageView<const int> nearest;
    ImageView<Disparity> other;

    MIDVIEW_HD void operator()(int x, int y) const { other(x, y) = Disparity(nearest(x, y) + kUnknownDisparity); }
};

}  // namespace

void OtherEyeProjector::project(const Device& device, Side side, ImageView<const Disparity> map,
                                ImageView<Disparity> other) {
    nearest_.resize(device, map.size());
    fill_bytes(device, nearest_, 0);
    for_each_pixel(device, map.size(), Land{side, map, nearest_});
    for_each_pixel(device, map.size(), Narrow{nearest_, other});
}

}  // namespace midview
