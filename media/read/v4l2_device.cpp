#include "media/read/v4l2_device.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include <algorithm>
#include <cmath>
#include <cstring>

namespace midview {
namespace {

constexpr unsigned kBuffers = 4;
constexpr unsigned kMaxPixelFormats = 64;

/// Returns one of V4L2's structures, zeroed and marked as concerning video capture.
template <class T>
T for_capture() {
    T value = {};
    value.type = V4L2_BUF_TYPE_VIDEO_CAPTURE;
    if constexpr (requires { value.memory; }) value.memory = V4L2_MEMORY_MMAP;
    return value;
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

/// Returns when the picture was taken. Only a monotonic timestamp is on the steady clock; without one, the time of
/// arrival must do.
std::chrono::steady_clock::time_point time_of(const v4l2_buffer& buffer) {
    using namespace std::chrono;
    if ((buffer.flags & V4L2_BUF_FLAG_TIMESTAMP_MASK) != V4L2_BUF_FLAG_TIMESTAMP_MONOTONIC) return steady_clock::now();
    return steady_clock::time_point(seconds(buffer.timestamp.tv_sec) + microseconds(buffer.timestamp.tv_usec));
}

}  // namespace

V4l2Device::V4l2Device(std::string name, const std::string& path)
    : name_(std::move(name)), path_(path), descriptor_(open(path.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC)) {
    if (descriptor_.get() < 0) fail(errno);
    auto none =
        for_capture<v4l2_requestbuffers>();  // The driver refuses even zero buffers while another program streams.
    require(VIDIOC_REQBUFS, &none);
}

std::vector<std::uint32_t> V4l2Device::pixel_formats() {
    std::vector<std::uint32_t> codes = {mode().format.pixelformat};
    auto entry = for_capture<v4l2_fmtdesc>();
    for (; entry.index < kMaxPixelFormats && request(VIDIOC_ENUM_FMT, &entry) == 0; ++entry.index) {
        codes.push_back(entry.pixelformat);
    }
    return codes;
}

V4l2Device::Mode V4l2Device::mode() {
    auto format = for_capture<v4l2_format>();
    require(VIDIOC_G_FMT, &format);
    auto stream = for_capture<v4l2_streamparm>();
    const v4l2_fract& period = stream.parm.capture.timeperframe;
    const bool has_rate = request(VIDIOC_G_PARM, &stream) == 0 && period.numerator > 0;
    return {format.fmt.pix, has_rate ? double(period.denominator) / period.numerator : 0};
}

V4l2Device::Mode V4l2Device::set_mode(std::uint32_t pixel_format, Size size, double rate) {
    auto format = for_capture<v4l2_format>();
    format.fmt.pix.pixelformat = pixel_format;
    format.fmt.pix.width = size.width;
    format.fmt.pix.height = size.height;
    // A driver with a fixed format or rate may refuse these requests, and mode() then returns what it has.
    if (request(VIDIOC_S_FMT, &format) == EBUSY) fail(EBUSY);
    auto stream = for_capture<v4l2_streamparm>();
    stream.parm.capture.timeperframe = {1000, std::uint32_t(std::lround(1000 * rate))};
    request(VIDIOC_S_PARM, &stream);
    return mode();
}

void V4l2Device::start() {
    auto wanted = for_capture<v4l2_requestbuffers>();
    wanted.count = kBuffers;
    require(VIDIOC_REQBUFS, &wanted);
    for (unsigned index = 0; index < wanted.count; ++index) {
        auto buffer = for_capture<v4l2_buffer>();
        buffer.index = index;
        require(VIDIOC_QUERYBUF, &buffer);
        void* const bytes = mmap(nullptr, buffer.length, PROT_READ, MAP_SHARED, descriptor_.get(), buffer.m.offset);
        if (bytes == MAP_FAILED) fail(errno);
        buffers_.emplace_back(static_cast<std::uint8_t*>(bytes), Unmap{buffer.length});
        require(VIDIOC_QBUF, &buffer);
    }
    int type = V4L2_BUF_TYPE_VIDEO_CAPTURE;
    if (request(VIDIOC_STREAMON, &type) != 0) throw no_pictures_error();  // Usually the bus lacks the bandwidth.
}

void V4l2Device::capture(std::chrono::milliseconds timeout, const std::function<void(const Capture&)>& use) {
    pollfd watched{descriptor_.get(), POLLIN, 0};
    if (poll(&watched, 1, int(timeout.count())) <= 0) return;
    auto buffer = for_capture<v4l2_buffer>();
    const int error_number = request(VIDIOC_DQBUF, &buffer);
    if (error_number == EAGAIN) return;
    if (error_number != 0 || buffer.index >= buffers_.size()) throw no_pictures_error();
    const auto& memory = buffers_[buffer.index];
    const std::size_t used = std::min<std::size_t>(buffer.bytesused, memory.get_deleter().length);
    use({{memory.get(), buffer.flags & V4L2_BUF_FLAG_ERROR ? 0 : used}, time_of(buffer)});
    if (request(VIDIOC_QBUF, &buffer) != 0) throw no_pictures_error();
}

Error V4l2Device::no_pictures_error() const {
    return Error(
        "{} gives no pictures; if it is still plugged in, try --camera-format mjpeg or a smaller --camera-size, which "
        "need less of the bus",
        name_);
}

void V4l2Device::Unmap::operator()(std::uint8_t* bytes) const {
    munmap(bytes, length);
}

/// Returns the request's errno, or 0.
int V4l2Device::request(unsigned long code, void* argument) const {
    while (ioctl(descriptor_.get(), code, argument) != 0) {
        if (errno != EINTR) return errno;
    }
    return 0;
}

void V4l2Device::require(unsigned long code, void* argument) const {
    if (const int error_number = request(code, argument)) fail(error_number);
}

void V4l2Device::fail(int error_number) const {
    throw Error("cannot open {}: {}", name_, describe_error(error_number, path_));
}

}  // namespace midview
