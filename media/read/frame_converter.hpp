// Turns FFmpeg's frames into rasters.
#pragma once

#include "core/device.hpp"
#include "core/pool.hpp"
#include "media/formats/ffmpeg.hpp"
#include "media/raster.hpp"

namespace midview {

class FrameConverter {
public:
    /// `name` is the input's, for messages. `device` is used only for frames that are in GPU memory.
    FrameConverter(std::string name, Device device) : name_(std::move(name)), device_(std::move(device)) {}

    /// Returns a raster that owns the frame's pixels. Planar Y'CbCr in host memory is shared and not copied, unless the
    /// frame only borrows it.
    Raster to_raster(const AVFrame& frame);

private:
    ffmpeg::Frame unpack(const AVFrame& frame, AVPixelFormat planar);
    Raster convert_to_rgb(const AVFrame& frame);
    SwsContext& scaler(const AVFrame& frame, AVPixelFormat target, int flags);

    std::string name_;
    Device device_;
    ffmpeg::Owned<SwsContext> scaler_;
    Pool<Buffer> buffers_;
    bool reported_hdr_ = false;
};

}  // namespace midview
