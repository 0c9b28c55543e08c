#include "media/read/deinterlacer.hpp"

#include "core/for_each_pixel.hpp"

namespace midview {
namespace {

/// Deinterlaces one plane. It reads only along columns, so packed RGB and interleaved chroma need no special case.
template <class Sample>
struct DeinterlacePlane {
    using Plane = ImageView<const std::uint8_t>;

    Plane current;
    Plane previous;  ///< It is empty for the first picture.
    int kept_parity;
    ImageView<std::uint8_t> result;

    MIDVIEW_HD static int at(const Plane& plane, int x, int y) {
        return reinterpret_cast<const Sample*>(plane.row(y))[x];
    }
    MIDVIEW_HD int change(int x, int y) const { return __builtin_abs(at(current, x, y) - at(previous, x, y)); }

    MIDVIEW_HD int missing_sample(int x, int y) const {
        const int last = current.height - 1;
        const int above = y > 0 ? y - 1 : y + 1, below = y < last ? y + 1 : y - 1;
        const int outer =
            at(current, x, above >= 2 ? above - 2 : above) + at(current, x, below + 2 <= last ? below + 2 : below);
        const int cubic = (9 * (at(current, x, above) + at(current, x, below)) - outer + 8) >> 4;
        const int interpolated = clamp_index(cubic, 1 << (8 * sizeof(Sample)));
        if (previous.empty()) return interpolated;

        // The stored sample is wrong by no more than the picture changes here in a frame, so the interpolation may move
        // it only that far.
        const int across = (change(x, above) + change(x, below)) / 2;
        const int motion = change(x, y) > across ? change(x, y) : across;
        const int lowest = at(current, x, y) - motion;
        return lowest + clamp_index(interpolated - lowest, 2 * motion + 1);
    }

    MIDVIEW_HD void operator()(int x, int y) const {
        const bool kept = (y & 1) == kept_parity || current.height < 2;
        reinterpret_cast<Sample*>(result.row(y))[x] = Sample(kept ? at(current, x, y) : missing_sample(x, y));
    }
};

bool have_same_planes(const Raster& a, const Raster& b) {
    for (std::size_t plane = 0; plane < a.planes.size(); ++plane) {
        if (a.planes[plane].size() != b.planes[plane].size()) return false;
    }
    return a.memory == b.memory;
}

}  // namespace

Raster Deinterlacer::deinterlace(const Raster& woven, Field kept) {
    if (!have_same_planes(woven, previous_)) reset();
    const Device device = woven.memory == Memory::gpu ? device_ : Device::cpu();
    std::size_t bytes = 0;
    for (const auto& plane : woven.planes) bytes += plane.size().area();
    const std::shared_ptr<Buffer> storage = buffers_.take();
    storage->reserve(woven.memory, bytes);

    Raster result = woven;
    result.owner = storage;
    auto* free = reinterpret_cast<std::uint8_t*>(storage->data());
    for (std::size_t index = 0; index < woven.planes.size() && !woven.planes[index].empty(); ++index) {
        const auto &plane = woven.planes[index], &earlier = previous_.planes[index];
        const ImageView<std::uint8_t> target{free, plane.width, plane.height, plane.width};
        const int parity = kept == Field::bottom;
        if (woven.yuv && woven.yuv->bits > 8) {
            for_each_pixel(device, {plane.width / 2, plane.height},
                           DeinterlacePlane<std::uint16_t>{plane, earlier, parity, target});
        } else {
            for_each_pixel(device, plane.size(), DeinterlacePlane<std::uint8_t>{plane, earlier, parity, target});
        }
        result.planes[index] = target;
        free += plane.size().area();
    }
    device.synchronize();
    previous_ = woven;
    return result;
}

}  // namespace midview
