// The PictureReader for a Video4Linux camera, which is named as camera:N or camera:/dev/v4l/by-id/...
#include <fcntl.h>
#include <linux/videodev2.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <opencv2/core/utils/logger.hpp>
#include <opencv2/videoio.hpp>

#include <cstring>

#include "core/log.hpp"
#include "core/pool.hpp"
#include "media/formats/still_decoder.hpp"
#include "media/read/reader.hpp"

namespace midview {
namespace {

using Clock = std::chrono::steady_clock;

std::string device_path(const std::string& input) {
    const std::string which = input.substr(input.find(':') + 1);
    if (which.starts_with('/')) return which;
    if (which.empty() || which.find_first_not_of("0123456789") != std::string::npos) {
        throw UsageError("{} names no camera; the form is camera:0 or camera:/dev/video0", input);
    }
    return "/dev/video" + which;
}

/// Returns the errno that prevents capture, or 0. It asks the driver directly, because OpenCV gives no reason.
int probe_camera(const std::string& path) {
    const int descriptor = open(path.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0) return errno;
    v4l2_requestbuffers none = {};  // The driver refuses even zero buffers while another program streams.
    none.type = V4L2_BUF_TYPE_VIDEO_CAPTURE;
    none.memory = V4L2_MEMORY_MMAP;
    const int error_number = ioctl(descriptor, VIDIOC_REQBUFS, &none) == 0 ? 0 : errno;
    close(descriptor);
    return error_number;
}

std::string describe_error(int error_number, const std::string& path) {
    switch (error_number) {
        case ENOENT:
        case ENODEV:
        case ENXIO:
            return fmt::format("there is no camera at {}; `v4l2-ctl --list-devices` lists them", path);
        case EACCES:
        case EPERM:
            return fmt::format("permission to use {} is denied; join the group `video` and log in again", path);
        case EBUSY:
            return fmt::format("it is busy; close the program that uses it, which `fuser {}` names", path);
        case EINVAL:
        case ENOTTY:
            return fmt::format("{} gives no pictures; many cameras take two numbers, so try the one before", path);
        default:
            return std::strerror(error_number);
    }
}

class CameraReader : public PictureReader {
public:
    CameraReader(const std::string& input, const ReadContext& context) : context_(context), cameras_(1) {
        const std::string path = device_path(input);
        if (const int error_number = probe_camera(path)) {
            throw Error("cannot open {}: {}", input, describe_error(error_number, path));
        }
        cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_SILENT);
        if (!camera().open(path, cv::CAP_V4L2)) {
            throw Error("cannot open {}: it has no pixel format that we read", input);
        }
        info.name = input;
        info.live = info.video = true;
        configure(context.settings.camera);
    }

    std::optional<DecodedPicture> read() override {
        const Clock::time_point deadline = Clock::now() + kReadTimeout;
        try {
            // Unlike grab(), waitAny() takes a timeout, so the wait can be cancelled.
            for (std::vector<int> ready;
                 !cv::VideoCapture::waitAny(cameras_, ready, std::chrono::nanoseconds(kCancelLatency).count());) {
                if (context_.cancelled()) throw Interrupted();
                if (Clock::now() > deadline) throw no_pictures_error();
            }
            if (!camera().retrieve(bgr_) || bgr_.type() != CV_8UC3) throw no_pictures_error();
        } catch (const cv::Exception&) {
            throw no_pictures_error();
        }
        const std::shared_ptr<Image<Rgb>> image = images_.take();
        copy_from_bgr(bgr_, *image);
        // Both cameras of a pair use this clock, so their pictures can be paired by time.
        const std::chrono::duration<double> time = Clock::now() - context_.opened;
        return DecodedPicture{
            .raster = Raster(image), .upright = {image->size()}, .time = time.count(), .duration = 1 / info.rate};
    }

    void seek(std::int64_t /*index*/) override {}

private:
    cv::VideoCapture& camera() { return cameras_.front(); }

    Error no_pictures_error() const {
        return Error(
            "{} gives no pictures; if it is still plugged in, try --camera-format mjpeg or a smaller "
            "--camera-size, which need less of the bus",
            info.name);
    }

    void configure(const CameraSettings& wanted) {
        if (wanted.format != CameraSettings::Format::automatic) {
            const double code = wanted.format == CameraSettings::Format::mjpeg ? V4L2_PIX_FMT_MJPEG : V4L2_PIX_FMT_YUYV;
            if (!camera().set(cv::CAP_PROP_FOURCC, code)) warn("{} does not offer that --camera-format", info.name);
        }
        // A driver picks the nearest mode that it supports, so the result is read back.
        if (!wanted.size.empty()) {
            camera().set(cv::CAP_PROP_FRAME_WIDTH, wanted.size.width);
            camera().set(cv::CAP_PROP_FRAME_HEIGHT, wanted.size.height);
        }
        if (wanted.rate > 0) camera().set(cv::CAP_PROP_FPS, wanted.rate);
        const Size size{int(camera().get(cv::CAP_PROP_FRAME_WIDTH)), int(camera().get(cv::CAP_PROP_FRAME_HEIGHT))};
        if (const double rate = camera().get(cv::CAP_PROP_FPS); rate > 0) info.rate = rate;
        if ((!wanted.size.empty() && size != wanted.size) ||
            (wanted.rate > 0 && std::abs(info.rate - wanted.rate) > 0.5)) {
            warn("{} lacks that mode, and gives {}x{} at {:.4g} frames a second", info.name, size.width, size.height,
                 info.rate);
        }
    }

    const ReadContext& context_;
    std::vector<cv::VideoCapture> cameras_;  ///< It holds one camera, because waitAny() takes a vector.
    cv::Mat bgr_;
    Pool<Image<Rgb>> images_;
};

}  // namespace

std::unique_ptr<PictureReader> open_camera(const std::string& input, const ReadContext& context) {
    return std::make_unique<CameraReader>(input, context);
}

}  // namespace midview
