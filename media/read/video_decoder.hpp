// Decodes one video stream: with NVDEC into GPU memory where that works, and otherwise in software.
#pragma once

#include "core/device.hpp"
#include "media/formats/ffmpeg.hpp"
#include "media/read/reader.hpp"

namespace midview {

class VideoDecoder {
public:
    struct Mode {
        bool low_latency = false;
        bool all_views = false;  ///< Decode both views of MV-HEVC, as alternating frames.
    };

    /// Returns whether the linked FFmpeg can decode more than the base view of `codec`.
    static bool decodes_all_views(AVCodecID codec);

    /// `context` must outlive the decoder, which may use its device.
    VideoDecoder(const std::string& name, const AVCodecParameters& parameters, AVRational time_base, Mode mode,
                 const ReadContext& context);

    /// Sends a packet to the decoder, or null to drain it. Returns false if the packet is damaged.
    bool send(const AVPacket* packet);
    /// Returns 0 for a frame, AVERROR(EAGAIN) if input is needed, AVERROR_EOF at the end, or another code for damage.
    int receive(AVFrame& frame);
    /// Discards the decoder's buffered frames and state, as a seek requires.
    void flush();

private:
    ffmpeg::Owned<AVCodecContext> codec_;
};

/// Returns an FFmpeg device that decodes in our CUDA context and on our stream, so that frames need no copy between
/// contexts. Returns null if FFmpeg or the driver lacks NVDEC. `device` must be current on this thread and outlive the
/// result.
ffmpeg::Owned<AVBufferRef> open_nvdec(const Device& device);

}  // namespace midview
