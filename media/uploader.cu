#include "media/uploader.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/for_each_pixel.hpp"
#include "core/log.hpp"
#include "core/trace/trace.hpp"
#include "media/formats/colour_conversion.hpp"

namespace midview {
namespace {

template <class Pixels>
struct ConvertEye {
    Pixels pixels;
    Lattice lattice;
    ImageView<Rgba> eye;

    MIDVIEW_HD void operator()(int x, int y) const { eye(x, y) = pixels(lattice.at(x, y)); }
};

/// One call converts the two pixels that share a column of chroma.
template <class Pixels>
struct ConvertPairs {
    Pixels pixels;
    Offset first;  ///< The column of chroma and the row at which `part` begins.
    ImageView<Rgba> part;

    MIDVIEW_HD void operator()(int pair, int y) const {
        using Word [[gnu::may_alias]] = std::uint32_t;  // The compiler vectorises stores of words far better.
        const auto word = [](Rgba pixel) { return pixel.r | pixel.g << 8 | pixel.b << 16 | 255u << 24; };
        const auto [even, odd] = pixels.pair(first.x + pair, first.y + y);
        reinterpret_cast<Word*>(part.row(y))[2 * pair] = word(even);
        reinterpret_cast<Word*>(part.row(y))[2 * pair + 1] = word(odd);
    }
};

template <class Pixels>
void convert_each_pixel(const Device& device, const Pixels& pixels, Lattice lattice, ImageView<Rgba> eye, int begin,
                        int end) {
    lattice.origin = lattice.at(begin, 0);
    const ImageView<Rgba> part = eye.crop({begin, 0, end - begin, eye.height});
    for_each_pixel(device, part.size(), ConvertEye<Pixels>{pixels, lattice, part});
}

template <class Pixels>
void convert_eye(const Device& device, const Pixels& pixels, Lattice lattice, ImageView<Rgba> eye) {
    convert_each_pixel(device, pixels, lattice, eye, 0, eye.width);
}

/// The CPU converts an upright eye of ordinary video in pairs of pixels, except for a few columns at its sides.
template <class Sample>
void convert_eye(const Device& device, const YuvPixels<Sample, false>& pixels, Lattice lattice, ImageView<Rgba> eye) {
    const int begin = 2 + lattice.origin.x % 2, pairs = (eye.width - begin - 1) / 2;
    const bool upright = lattice.across.x == 1 && lattice.across.y == 0 && lattice.down.x == 0 && lattice.down.y == 1;
    if (device.is_cuda() || !upright || !pixels.has_half_width_chroma() || pairs <= 0) {
        return convert_each_pixel(device, pixels, lattice, eye, 0, eye.width);
    }
    const Offset first{(lattice.origin.x + begin) / 2, lattice.origin.y};
    convert_each_pixel(device, pixels, lattice, eye, 0, begin);
    for_each_pixel(device, {pairs, eye.height},
                   ConvertPairs<YuvPixels<Sample, false>>{pixels, first, eye.crop({begin, 0, 2 * pairs, eye.height})});
    convert_each_pixel(device, pixels, lattice, eye, begin + 2 * pairs, eye.width);
}

/// The four Catmull-Rom taps of an output pixel along one axis, in integers so that both processors agree.
struct CubicAxis {
    static constexpr int kPlaceBits = 16;
    static constexpr int kWeightBits = 10;

    struct Taps {
        int first;
        int weight[4];
    };

    CubicAxis(int from, int to, float phase)
        : step(int(std::lround(double(from) / to * (1 << kPlaceBits)))),
          start(int(std::lround((0.5 * from / to - 0.5 + phase) * (1 << kPlaceBits)))) {}

    MIDVIEW_HD Taps operator()(int index) const {
        const int place = start + index * step;
        const int t = (place >> (kPlaceBits - 8)) & 255, u = 256 - t;
        constexpr int kShift = 3 * 8 + 1 - kWeightBits;
        const int before = -(t * u * u >> kShift), after = -(t * t * u >> kShift);
        const int second = (t * (256 * 256 + 4 * 256 * t - 3 * t * t)) >> kShift;
        return {(place >> kPlaceBits) - 1, {before, (1 << kWeightBits) - before - second - after, second, after}};
    }

    int step;
    int start;
};

struct StretchEye {
    ImageView<const Rgba> stored;
    CubicAxis columns;
    CubicAxis rows;
    ImageView<Rgba> eye;

    MIDVIEW_HD static std::uint8_t level(int sum) {
        constexpr int kShift = 2 * CubicAxis::kWeightBits;
        return std::uint8_t(clamp_index((sum + (1 << (kShift - 1))) >> kShift, 256));
    }

    MIDVIEW_HD void operator()(int x, int y) const {
        const CubicAxis::Taps across = columns(x), down = rows(y);
        int red = 0, green = 0, blue = 0;
        MIDVIEW_UNROLL
        for (int row = 0; row < 4; ++row) {
            MIDVIEW_UNROLL
            for (int column = 0; column < 4; ++column) {
                const int weight = across.weight[column] * down.weight[row];
                if (weight == 0) continue;  // Usually only one axis is stretched.
                const Rgba pixel = stored.clamped(across.first + column, down.first + row);
                red += weight * pixel.r;
                green += weight * pixel.g;
                blue += weight * pixel.b;
            }
        }
        eye(x, y) = {level(red), level(green), level(blue), 255};
    }
};

}  // namespace

Uploader::~Uploader() {
    try {
        for (const InFlight& upload : in_flight_) upload.done.wait();
    } catch (const DeviceLost&) {
        // Nothing is in flight any more, and whoever met the loss first reports it.
    } catch (const std::exception& failure) {
        warn("{}", failure.what());
    }
}

/// Calls `use` with the raster's pixels in the device's memory.
template <class Use>
void Uploader::on_device(const Raster& raster, Use use) {
    if (!device_.is_cuda() || raster.memory == Memory::gpu) return use(raster);
    Planes& planes = planes_[copies_++ % planes_.size()];
    planes.converted.hold(copying_.device());
    const Raster copied = raster.copied_to(copying_.device(), planes.storage, Memory::gpu);
    copying_.join();
    use(copied);
    planes.converted.place(device_);
}

Frame Uploader::upload(const DecodedFrame& decoded) {
    const TraceScope scope(device_, "upload");
    InFlight& upload = next_in_flight(decoded.left.raster, decoded.right.raster);
    SharedImage<Rgba> left, right;
    on_device(decoded.left.raster, [&](const Raster& raster) {
        convert(raster, decoded.left, left.allocate(eyes_, device_, decoded.size));
        if (decoded.depth_map) {
            right = left;
        } else if (decoded.is_packed()) {
            convert(raster, decoded.right, right.allocate(eyes_, device_, decoded.size));
        }
    });
    if (!decoded.depth_map && !decoded.is_packed()) {
        on_device(decoded.right.raster, [&](const Raster& raster) {
            convert(raster, decoded.right, right.allocate(eyes_, device_, decoded.size));
        });
    }
    upload.done.place(device_);

    Frame frame(left, right);
    frame.convergence = decoded.convergence;
    frame.optics = decoded.optics;
    frame.time = decoded.time;
    frame.starts_shot = decoded.starts_shot;
    for (Side side : kSides) {
        const auto& given = side == Side::left ? decoded.left_disparity : decoded.right_disparity;
        if (given) copy(device_, *given, frame.eye(side).disparity.allocate(maps_, device_, given->size()));
    }
    if (decoded.depth_map) {
        copy(device_, *decoded.depth_map, frame.depth_map.allocate(depth_maps_, device_, decoded.depth_map->size()));
        for (SourceView& view : frame.views) view.camera.x = 0.5f;
    }
    return frame;
}

SharedImage<Rgba> Uploader::upload(const Eye& eye, Size size) {
    const TraceScope scope(device_, "upload");
    InFlight& upload = next_in_flight(eye.raster);
    SharedImage<Rgba> picture;
    on_device(eye.raster, [&](const Raster& raster) { convert(raster, eye, picture.allocate(eyes_, device_, size)); });
    upload.done.place(device_);
    return picture;
}

Uploader::InFlight& Uploader::next_in_flight(const Raster& first, const Raster& second) {
    InFlight& upload = in_flight_[uploads_++ % in_flight_.size()];
    upload.done.wait();
    if (device_.is_cuda()) upload.pixels = {first.owner, second.owner};
    return upload;
}

void Uploader::convert(const Raster& raster, const Eye& eye, ImageView<Rgba> result) {
    const Size stored_size = eye.lattice.size;
    const bool stretched = stored_size != result.size();
    const ImageView<Rgba> stored = stretched ? unstretched_.resize(device_, stored_size) : result;
    with_pixels(raster, tone_maps_.for_raster(device_, raster),
                [&](const auto& pixels) { convert_eye(device_, pixels, eye.lattice, stored); });
    if (!stretched) return;
    for_each_pixel(device_, result.size(),
                   StretchEye{stored, CubicAxis(stored.width, result.width, eye.phase_x),
                              CubicAxis(stored.height, result.height, eye.phase_y), result});
}

void drop_alpha(ImageView<const Rgba> from, ImageView<Rgb> to) {
    for (int y = 0; y < from.height; ++y) {
        std::transform(from.row(y), from.row(y) + from.width, to.row(y), without_alpha);
    }
}

Image<Rgb> to_rgb(const Device& device, const Eye& eye) {
    const Device& holder = eye.raster.memory == Memory::gpu ? device : Device::cpu();
    Uploader uploader(holder);
    const Image<Rgba> wide = to_host(holder, uploader.upload(eye, eye.lattice.size));
    Image<Rgb> result(wide.size());
    drop_alpha(wide, result);
    return result;
}

}  // namespace midview
