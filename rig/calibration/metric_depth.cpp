#include "rig/calibration/metric_depth.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "core/error.hpp"
#include "core/log.hpp"

namespace midview {

RectifiedCamera metric_camera(const Calibration* calibration) {
    if (!calibration) {
        throw UsageError("depth in metres needs the cameras' focal length and baseline: give --calibration");
    }
    const RectifiedCamera& camera = calibration->camera;
    if (!camera.unit_stated) {
        notice("the calibration names no unit, so its baseline is taken as {:.1f} mm; --baseline states it",
               1000 * camera.baseline);
    }
    return camera;
}

Image<float> metric_depth(ImageView<const Disparity> map, const RectifiedCamera& camera) {
    Image<float> depth(map.size());
    for (int y = 0; y < map.height; ++y) {
        for (int x = 0; x < map.width; ++x) {
            const float parallax = float(map(x, y)) / kSubpixels + camera.disparity_offset;
            const bool known = map(x, y) != kUnknownDisparity && parallax > 0;
            depth(x, y) = known ? camera.baseline * camera.focal.x / parallax : std::numeric_limits<float>::infinity();
        }
    }
    return depth;
}

std::string point_cloud_ply(ImageView<const float> depth, ImageView<const Rgba> colour, const RectifiedCamera& camera) {
    static_assert(std::endian::native == std::endian::little);
    std::size_t count = 0;
    for (int y = 0; y < depth.height; ++y) {
        count += std::count_if(depth.row(y), depth.row(y) + depth.width, [](float z) { return std::isfinite(z); });
    }
    std::string file = fmt::format(
        "ply\nformat binary_little_endian 1.0\ncomment metres; x right, y down, z forward\nelement vertex {}\n"
        "property float x\nproperty float y\nproperty float z\n"
        "property uchar red\nproperty uchar green\nproperty uchar blue\nend_header\n",
        count);
    file.reserve(file.size() + count * (3 * sizeof(float) + sizeof(Rgb)));
    for (int y = 0; y < depth.height; ++y) {
        for (int x = 0; x < depth.width; ++x) {
            const float z = depth(x, y);
            if (!std::isfinite(z)) continue;
            const float position[3] = {(float(x) - camera.centre.x) * z / camera.focal.x,
                                       (float(y) - camera.centre.y) * z / camera.focal.y, z};
            file.append(reinterpret_cast<const char*>(position), sizeof(position));
            file.append(reinterpret_cast<const char*>(&colour(x, y)), sizeof(Rgb));
        }
    }
    return file;
}

}  // namespace midview
