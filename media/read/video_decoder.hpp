// One video stream's packets to rasters: by NVDEC into device memory where that works, else in software.
#pragma once

#include "core/device.hpp"
#include "core/pool.hpp"
#include "media/formats/ffmpeg.hpp"
#include "media/read/reader.hpp"

namespace midview {

class VideoDecoder {
public:
    struct Needs {
        bool low_latency = false;
        bool all_views = false;  ///< Of MV-HEVC, one after the other.
    };

    /// Whether the linked FFmpeg decodes more than the base view.
    static bool gives_all_views(AVCodecID codec);

    VideoDecoder(std::string name, const AVStream& stream, Needs needs, const ReadContext& context);

    /// Null ends the stream. False if the packet is damaged.
    bool send(const AVPacket* packet);
    /// FFmpeg's status: 0, EAGAIN for more input, AVERROR_EOF, or damage.
    int receive(AVFrame& frame);
    /// Forgets everything, for a seek.
    void flush();

    /// Takes the frame's pixels, mostly without a copy.
    Raster to_raster(const AVFrame& frame);

private:
    Raster convert_to_rgb(const AVFrame& frame);

    std::string name_;
    Device device_;
    Decoder choice_;
    ffmpeg::Owned<AVCodecContext> codec_;
    ffmpeg::Owned<SwsContext> scaler_;
    Pool<Buffer> buffers_;
    bool told_of_hdr_ = false;
};

/// An FFmpeg device that decodes in our CUDA context and on our stream, so that frames need no copy between contexts.
/// Null if this FFmpeg or the driver has no NVDEC. The device must be current on this thread, and outlive the result.
ffmpeg::Owned<AVBufferRef> open_nvdec(const Device& device);

}  // namespace midview
