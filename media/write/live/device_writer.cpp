// The PictureWriter for a Video4Linux output device. v4l2loopback offers its pictures to other programs as a camera's.
#include <fcntl.h>
#include <linux/videodev2.h>
#include <sys/ioctl.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "media/read/descriptor.hpp"
#include "media/write/sink.hpp"
#include "media/write/video_encoder.hpp"

namespace midview {
namespace {

struct PixelFormat {
    std::uint32_t code;
    AVPixelFormat ffmpeg;
    unsigned row_bytes;  ///< The bytes that a pixel takes in a row of the first plane.
};

/// The first format is asked for, since browsers and programs for calls all take it.
constexpr PixelFormat kPixelFormats[] = {{V4L2_PIX_FMT_YUV420, AV_PIX_FMT_YUV420P, 1},
                                         {V4L2_PIX_FMT_NV12, AV_PIX_FMT_NV12, 1},
                                         {V4L2_PIX_FMT_YUYV, AV_PIX_FMT_YUYV422, 2},
                                         {V4L2_PIX_FMT_RGB24, AV_PIX_FMT_RGB24, 3}};

constexpr const char* kRemedy =
    "`sudo modprobe v4l2loopback exclusive_caps=1` makes a virtual camera, and "
    "`v4l2-ctl --list-devices` gives its number";

class DeviceWriter : public PictureWriter {
public:
    DeviceWriter(const std::string& path, double rate)
        : path_(path), rate_(rate), device_(open(path.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC)) {
        if (device_.get() < 0) fail(errno);
        v4l2_capability offer = {};
        require(VIDIOC_QUERYCAP, &offer);
        const std::uint32_t abilities =
            offer.capabilities & V4L2_CAP_DEVICE_CAPS ? offer.device_caps : offer.capabilities;
        if (!(abilities & V4L2_CAP_VIDEO_OUTPUT)) fail(EINVAL);
    }

    void write(ImageView<const Rgb> picture, const FrameTiming& timing) override {
        if (!converter_) start(picture.size());
        converter_->encode(picture, timing.time, timing.duration, [&](AVPacket& packet) {
            // One call writes one picture. A device that has no room for it goes without.
            if (::write(device_.get(), packet.data, packet.size) < 0 && errno != EAGAIN) fail(errno);
        });
    }

private:
    /// Asks for the picture's size. While another program is watching, the driver keeps its earlier size and format,
    /// to which the pictures are then fitted.
    void start(Size size) {
        v4l2_format format = {};
        format.type = V4L2_BUF_TYPE_VIDEO_OUTPUT;
        v4l2_pix_format& pixels = format.fmt.pix;
        pixels.width = round_up(size.width, 2);
        pixels.height = round_up(size.height, 2);
        pixels.pixelformat = kPixelFormats[0].code;
        pixels.field = V4L2_FIELD_NONE;
        pixels.colorspace = V4L2_COLORSPACE_SRGB;  // This implies BT.601 in limited range, as webcams have.
        require(VIDIOC_S_FMT, &format);
        const PixelFormat* chosen = std::ranges::find(kPixelFormats, pixels.pixelformat, &PixelFormat::code);
        if (chosen == std::end(kPixelFormats) || pixels.bytesperline > chosen->row_bytes * pixels.width) {
            throw Error(
                "cannot write {}: it keeps a pixel format that Midview does not write; close the programs that "
                "use it, which `fuser {}` names",
                path_, path_);
        }

        v4l2_streamparm stream = {};
        stream.type = V4L2_BUF_TYPE_VIDEO_OUTPUT;
        stream.parm.output.timeperframe = {1000, std::uint32_t(std::lround(1000 * rate_))};
        ioctl(device_.get(), VIDIOC_S_PARM, &stream);  // The rate is only a hint, which a driver may refuse.

        const Size granted{int(pixels.width), int(pixels.height)};
        const bool only_padded = granted == Size{round_up(size.width, 2), round_up(size.height, 2)};
        converter_.emplace(path_,
                           VideoEncoder::Config{
                               .rate = rate_, .low_latency = true, .raw = {{.format = chosen->ffmpeg, .bt601 = true}}},
                           only_padded ? size : granted);
    }

    void require(unsigned long request, void* argument) const {
        if (ioctl(device_.get(), request, argument) != 0) fail(errno);
    }

    [[noreturn]] void fail(int error_number) const {
        switch (error_number) {
            case ENOENT:
            case ENODEV:
            case ENXIO:
                throw Error("cannot write {}: there is no such device; {}", path_, kRemedy);
            case EINVAL:
            case ENOTTY:
            case EBUSY:
                throw Error("cannot write {}: it takes no pictures, or another program is feeding it; {}", path_,
                            kRemedy);
            case EACCES:
            case EPERM:
                throw Error("cannot write {}: permission is denied; join the group `video` and log in again", path_);
            default:
                throw Error("cannot write {}: {}", path_, std::strerror(error_number));
        }
    }

    std::string path_;
    double rate_;
    FileDescriptor device_;
    std::optional<VideoEncoder> converter_;
};

}  // namespace

std::unique_ptr<PictureWriter> open_device_writer(const std::string& path, const SourceInfo& source) {
    ffmpeg::silence_log();
    return std::make_unique<DeviceWriter>(path, source.rate);
}

}  // namespace midview
