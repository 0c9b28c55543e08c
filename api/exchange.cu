#include "api/exchange.hpp"

#include <algorithm>
#include <climits>
#include <limits>
#include <utility>

#include "core/error.hpp"
#include "core/for_each_pixel.hpp"
#include "media/formats/map_files.hpp"

namespace midview {
namespace {

/// Where each channel lies among a pixel's bytes.
struct ChannelOrder {
    int bytes, red, green, blue;
};

ChannelOrder channel_order(PixelFormat format) {
    switch (format) {
        case PixelFormat::rgb8:
            return {3, 0, 1, 2};
        case PixelFormat::bgr8:
            return {3, 2, 1, 0};
        case PixelFormat::rgba8:
            return {4, 0, 1, 2};
        case PixelFormat::bgra8:
            return {4, 2, 1, 0};
        case PixelFormat::grey8:
            return {1, 0, 0, 0};
    }
    throw UsageError("this version of the library has no pixel format {}", int(format));
}

struct ReadColours {
    ImageView<const std::uint8_t> rows;
    ChannelOrder channels;
    ImageView<Rgb> colours;

    MIDVIEW_HD void operator()(int x, int y) const {
        const std::uint8_t* pixel = &rows(x * channels.bytes, y);
        colours(x, y) = {pixel[channels.red], pixel[channels.green], pixel[channels.blue]};
    }
};

template <class Colour>
struct WriteColours {
    ImageView<const Colour> colours;
    ChannelOrder channels;
    ImageView<std::uint8_t> rows;

    MIDVIEW_HD void operator()(int x, int y) const {
        const Colour colour = colours(x, y);
        std::uint8_t* pixel = &rows(x * channels.bytes, y);
        if (channels.bytes == 1) {
            pixel[0] = luma({colour.r, colour.g, colour.b, 255});
            return;
        }
        pixel[channels.red] = colour.r;
        pixel[channels.green] = colour.g;
        pixel[channels.blue] = colour.b;
        if (channels.bytes == 4) pixel[3] = 255;
    }
};

/// Writes 0 outside the content. If `grey` is empty, it writes 255 inside.
struct WriteGrey {
    ImageView<const Grey> grey;
    Rect content;
    ChannelOrder channels;
    ImageView<std::uint8_t> rows;

    MIDVIEW_HD void operator()(int x, int y) const {
        const int column = x - content.x, row = y - content.y;
        const bool inside = column >= 0 && row >= 0 && column < content.width && row < content.height;
        const Grey level = !inside ? 0 : grey.contains(column, row) ? grey(column, row) : 255;
        for (int byte = 0; byte < channels.bytes; ++byte) rows(x * channels.bytes + byte, y) = byte < 3 ? level : 255;
    }
};

struct WriteDisparity {
    ImageView<const Disparity> map;
    Rect content;
    ImageView<std::uint8_t> rows;

    MIDVIEW_HD void operator()(int x, int y) const {
        const int column = x - content.x, row = y - content.y;
        const Disparity disparity = map.contains(column, row) ? map(column, row) : kUnknownDisparity;
        reinterpret_cast<float*>(rows.row(y))[x] =
            disparity == kUnknownDisparity ? std::numeric_limits<float>::quiet_NaN() : float(disparity) / kSubpixels;
    }
};

void require_location(const Device& device, const void* data, Location location) {
    if (location == Location::cuda && !device.is_cuda()) {
        throw UsageError("an image is in CUDA memory, but this engine does not compute with CUDA");
    }
    if constexpr (kWithCuda) {
        if (device.is_cuda()) require_pointer_at(location, data, device);
    }
}

/// Checks a caller's image and returns its rows as bytes. Its size must have been checked already.
template <class Byte, class CallerImage>
ImageView<Byte> checked_rows(const Device& device, const CallerImage& image, int pixel_bytes) {
    if (!image.data) throw UsageError("an image's data is null");
    const int row_bytes = image.width * pixel_bytes;
    const std::ptrdiff_t stride = image.stride == 0 ? row_bytes : image.stride;
    if (stride < row_bytes || stride > INT_MAX) {
        throw UsageError("an image's stride is {}, and must be 0, or from the {} bytes of a row to 2 GiB", stride,
                         row_bytes);
    }
    require_location(device, image.data, image.location);
    return {reinterpret_cast<Byte*>(image.data), row_bytes, image.height, int(stride)};
}

void require_whole_floats(std::ptrdiff_t stride) {
    if (stride % std::ptrdiff_t(sizeof(float)) == 0) return;
    throw UsageError("a disparity image's stride is {}, and must be a whole number of floats, in bytes", stride);
}

Disparity checked_disparity(float pixels) {
    if (const std::optional<Disparity> disparity = to_disparity(pixels)) return *disparity;
    throw UsageError("the map holds a disparity of {}, and the limit is ±{}; NaN stands for unknown", pixels,
                     kMaxDisparity);
}

}  // namespace

template <class CallerImage, class Work>
void Exchange::in_callers_order([[maybe_unused]] const CallerImage& image, Work work) {
    if constexpr (kWithCuda) link_.follow(device_, image.stream);
    work();
    if constexpr (kWithCuda) link_.lead(device_, image.stream);
}

Raster Exchange::take(const InputImage& from) {
    const Size size{from.width, from.height};
    const ChannelOrder channels = channel_order(from.format);
    const auto rows = checked_rows<const std::uint8_t>(device_, from, channels.bytes);
    const bool on_gpu = from.location == Location::cuda;
    const Memory memory = on_gpu ? Memory::gpu : device_.staging_memory();
    const std::shared_ptr<Image<Rgb>> colours = (on_gpu ? gpu_frames_ : host_frames_).take();
    const ReadColours stage{rows, channels, colours->resize(memory, size)};
    if (on_gpu) {
        in_callers_order(from, [&] { for_each_pixel(device_, size, stage); });
    } else {
        for_each_pixel(Device::cpu(), size, stage);
    }
    return Raster(colours, memory);
}

Image<Disparity> Exchange::take(const InputDisparity& from) {
    require_whole_floats(from.stride);
    auto rows = checked_rows<const std::uint8_t>(device_, from, sizeof(float));
    Image<std::uint8_t> downloaded;
    if (from.location == Location::cuda) {
        in_callers_order(from, [&] { copy(device_, rows, downloaded.resize(Memory::host, rows.size())); });
        device_.synchronize();
        rows = downloaded.view();
    }
    Image<Disparity> map({from.width, from.height});
    for (int y = 0; y < from.height; ++y) {
        const float* row = reinterpret_cast<const float*>(rows.row(y));
        std::transform(row, row + from.width, &map(0, y), checked_disparity);
    }
    return map;
}

template <class CallerImage, class MakeStage>
void Exchange::write(const CallerImage& to, Size size, int pixel_bytes, MakeStage make_stage) {
    if (Size{to.width, to.height} != size) {
        throw UsageError("the image to write to is {}x{}, but the result is {}x{}", to.width, to.height, size.width,
                         size.height);
    }
    const auto rows = checked_rows<std::uint8_t>(device_, to, pixel_bytes);
    if (to.location == Location::cuda) {
        in_callers_order(to, [&] { for_each_pixel(device_, size, make_stage(rows)); });
    } else if (device_.is_cuda()) {
        for_each_pixel(device_, size, make_stage(before_download_.resize(device_, rows.size())));
        copy(device_, before_download_, rows);
        device_.synchronize();
    } else {
        for_each_pixel(device_, size, make_stage(rows));
    }
}

void Exchange::give(const Picture& picture, const OutputImage& to) {
    const ChannelOrder channels = channel_order(to.format);
    const auto write_colours = [&]<class Colour>(ImageView<const Colour> colours) {
        write(to, colours.size(), channels.bytes, [&](ImageView<std::uint8_t> rows) {
            return WriteColours<Colour>{colours, channels, rows};
        });
    };
    if (!picture.on_device().empty()) return write_colours(picture.on_device());
    picture.read(drawn_elsewhere_.resize(Memory::host, picture.size()));
    copy(device_, drawn_elsewhere_, brought_back_.resize(device_, picture.size()));
    write_colours(std::as_const(brought_back_).view());
}

void Exchange::give(const Frame& frame, Side side, const DisparityImage& to) {
    require_whole_floats(to.stride);
    write(to, frame.size, sizeof(float), [&](ImageView<std::uint8_t> rows) {
        return WriteDisparity{frame.eye(side).disparity, frame.content, rows};
    });
}

void Exchange::write_grey(ImageView<const Grey> grey, Rect content, Size size, const OutputImage& to) {
    const ChannelOrder channels = channel_order(to.format);
    write(to, size, channels.bytes, [&](ImageView<std::uint8_t> rows) {
        return WriteGrey{grey, content, channels, rows};
    });
}

void Exchange::give_confidence(const Frame& frame, Side side, const OutputImage& to) {
    write_grey(frame.eye(side).confidence, frame.content, frame.size, to);
}

void Exchange::give_occlusions(const Picture& picture, const OutputImage& to) {
    Image<Grey> mask(picture.size());
    picture.read_occlusions(mask);
    copy(device_, mask, occlusions_.resize(device_, mask.size()));
    device_.synchronize();
    write_grey(occlusions_, whole(mask.size()), mask.size(), to);
}

}  // namespace midview
