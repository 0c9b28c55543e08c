#include "tools/stitch/optics.hpp"

#include <algorithm>

namespace midview::stitching {

Optics::Optics(const Lens& lens, Size size) : lens_(lens), size_(size) {
    constexpr float kLeastSlope = 0.2f;
    const float corner = std::hypot((std::max(lens.centre.x, float(size.width) - lens.centre.x) + 1) / lens.focal.x,
                                    (std::max(lens.centre.y, float(size.height) - lens.centre.y) + 1) / lens.focal.y);
    const float step = corner / 32;
    for (float bent = 0; bent < corner + step; reach_ += step) {
        const float next = lens.distortion({reach_ + step, 0}).x;
        if (!(next - bent > kLeastSlope * step)) break;
        bent = next;
    }
}

Optics Optics::centred(Size size, const Distortion& distortion) {
    const auto width = float(size.width), height = float(size.height);
    const float focal = std::hypot(width, height) / 2;
    return {{{focal, focal}, {(width - 1) / 2, (height - 1) / 2}, distortion}, size};
}

Optics Optics::shrunk(float step) const {
    return {{{lens_.focal.x / step, lens_.focal.y / step}, enlarged(lens_.centre, 1 / step), lens_.distortion},
            stitching::shrunk(size_, step)};
}

}  // namespace midview::stitching
