// A Video4Linux capture device: its mode, and its pictures with the driver's timestamps.
#pragma once

#include <linux/videodev2.h>

#include <chrono>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/error.hpp"
#include "core/geometry.hpp"
#include "media/read/descriptor.hpp"

namespace midview {

class V4l2Device {
public:
    struct Mode {
        v4l2_pix_format format = {};
        double rate = 0;  ///< Frames a second, or 0 if the driver does not say.

        Size size() const { return {int(format.width), int(format.height)}; }
    };

    struct Capture {
        std::span<const std::uint8_t> bytes;  ///< They are empty if the driver knows them to be corrupt.
        std::chrono::steady_clock::time_point time;
    };

    /// Opens the device at `path`, or throws an Error that names `name`, the cause and the remedy.
    V4l2Device(std::string name, const std::string& path);

    /// Returns the V4L2 codes of the pixel formats on offer.
    std::vector<std::uint32_t> pixel_formats();
    Mode mode();
    /// Asks for a mode and returns the one that the driver chose, which is the nearest that it has.
    Mode set_mode(std::uint32_t pixel_format, Size size, double rate);

    /// Starts capturing, after which the mode cannot change.
    void start();
    /// Waits up to `timeout` for the oldest picture, and passes it to `use`. Its bytes last only during that call.
    /// Throws an Error if the camera is gone.
    void capture(std::chrono::milliseconds timeout, const std::function<void(const Capture&)>& use);

    Error no_pictures_error() const;

private:
    struct Unmap {
        std::size_t length;
        void operator()(std::uint8_t* bytes) const;
    };

    int request(unsigned long code, void* argument) const;
    void require(unsigned long code, void* argument) const;
    [[noreturn]] void fail(int error_number) const;

    std::string name_;
    std::string path_;
    FileDescriptor descriptor_;  ///< Closing it stops the capture.
    std::vector<std::unique_ptr<std::uint8_t, Unmap>> buffers_;
};

}  // namespace midview
