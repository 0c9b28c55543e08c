#include "media/read/video_decoder.hpp"

extern "C" {
#include <libavutil/hwcontext.h>
#include <libavutil/imgutils.h>
#include <libavutil/opt.h>
}

#include <algorithm>

#include "core/log.hpp"
#include "media/formats/video_tags.hpp"
#include "media/read/demuxer.hpp"

namespace midview {
namespace {

constexpr AVCodecID kNvdecCodecs[] = {AV_CODEC_ID_H264, AV_CODEC_ID_HEVC,       AV_CODEC_ID_VP8,
                                      AV_CODEC_ID_VP9,  AV_CODEC_ID_MPEG2VIDEO, AV_CODEC_ID_VC1};
/// Each decoding thread keeps one more frame in flight in NVDEC, and occupies one of its 32 surfaces.
constexpr int kNvdecThreads = 4;

[[maybe_unused]] bool is_wanted_on_nvdec(AVCodecID codec, const ReadContext& context) {
    return context.device.is_cuda() && context.settings.decoder != Decoder::software &&
           std::ranges::count(kNvdecCodecs, codec) > 0;
}

}  // namespace

bool VideoDecoder::decodes_all_views(AVCodecID codec) {
    const AVCodec* decoder = avcodec_find_decoder(codec);
    const AVClass* options = decoder ? decoder->priv_class : nullptr;
    return options && av_opt_find(&options, "view_ids", nullptr, 0, AV_OPT_SEARCH_FAKE_OBJ);
}

VideoDecoder::VideoDecoder(std::string name, const AVStream& stream, Mode mode, const ReadContext& context)
    : name_(std::move(name)), device_(context.device), choice_(context.settings.decoder) {
    const AVCodecID id = stream.codecpar->codec_id;
    const AVCodec* decoder = avcodec_find_decoder(id);
    if (!decoder) throw Error("cannot read {}: this FFmpeg has no decoder for {}", name_, avcodec_get_name(id));
    codec_ = ffmpeg::own(avcodec_alloc_context3(decoder));
    ffmpeg::check(avcodec_parameters_to_context(codec_.get(), stream.codecpar), "set up a decoder");
    codec_->pkt_timebase = stream.time_base;
    codec_->max_pixels = max_decoded_pixels(kBothEyes);
    // FFmpeg prefers a hardware device, and falls back to software by itself for a profile or size that the GPU lacks.
    if constexpr (kWithCuda) {
        if (is_wanted_on_nvdec(id, context) && !mode.all_views) codec_->hw_device_ctx = open_nvdec(device_).release();
    }
    codec_->thread_count = codec_->hw_device_ctx ? kNvdecThreads : 0;
    if (mode.low_latency) codec_->thread_type = FF_THREAD_SLICE;
    ffmpeg::Options options;
    if (mode.all_views) options.set("view_ids", "-1");
    const int status = avcodec_open2(codec_.get(), decoder, options.get());
    if (status < 0) throw Error("cannot decode {}: {}", name_, ffmpeg::error_text(status));
}

bool VideoDecoder::send(const AVPacket* packet) {
    return avcodec_send_packet(codec_.get(), packet) >= 0;
}

int VideoDecoder::receive(AVFrame& frame) {
    return avcodec_receive_frame(codec_.get(), &frame);
}

void VideoDecoder::flush() {
    avcodec_flush_buffers(codec_.get());
}

Raster VideoDecoder::to_raster(const AVFrame& frame) {
    const bool on_gpu = frame.format == AV_PIX_FMT_CUDA;
    if (choice_ == Decoder::nvdec && !on_gpu) {
        throw Error("--decoder nvdec: {} cannot be decoded by NVDEC on {}; use --decoder auto", name_,
                    device_.info().name);
    }
    const AVPixelFormat format = on_gpu
                                     ? reinterpret_cast<const AVHWFramesContext*>(frame.hw_frames_ctx->data)->sw_format
                                     : AVPixelFormat(frame.format);
    Raster raster;
    raster.yuv = yuv_coding(frame, format);
    if (!raster.yuv) return convert_to_rgb(frame);
    const bool hdr = raster.yuv->transfer == Transfer::pq || raster.yuv->transfer == Transfer::hlg;
    if (hdr && !std::exchange(reported_hdr_, true)) notice("{} is HDR; it is tone-mapped to standard range", name_);

    raster.size = {frame.width, frame.height};
    for (int plane = 0; plane < (raster.yuv->interleaved_chroma ? 2 : 3); ++plane) {
        const int rows = plane == 0 ? frame.height : ceil_div(frame.height, 1 << raster.yuv->chroma_shift_y);
        raster.planes[plane] = {frame.data[plane], av_image_get_linesize(format, frame.width, plane), rows,
                                frame.linesize[plane]};
    }
    if (!on_gpu) {
        raster.owner = ffmpeg::own(av_frame_clone(&frame));
        return raster;
    }
    // NVDEC has few surfaces and they die with the decoder, so the frame is copied. That takes microseconds on the GPU.
    const std::shared_ptr<Buffer> storage = buffers_.take();
    raster = raster.copied_to(device_, *storage, Memory::gpu);
    raster.owner = storage;
    device_.synchronize();
    return raster;
}

/// Converts with swscale the formats that YuvPixels cannot read: RGB in any order, grey, palettes and packed YUV.
Raster VideoDecoder::convert_to_rgb(const AVFrame& frame) {
    constexpr int kRowAlignment = 64;  // Rows are padded, because swscale writes whole SIMD vectors.
    scaler_.reset(sws_getCachedContext(
        scaler_.release(), frame.width, frame.height, AVPixelFormat(frame.format), frame.width, frame.height,
        AV_PIX_FMT_RGB24, SWS_BILINEAR | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INT, nullptr, nullptr, nullptr));
    if (!scaler_) throw Error("cannot read {}: its pixel format is not supported", name_);
    if (frame.color_range != AVCOL_RANGE_UNSPECIFIED) {
        const int* matrix = sws_getCoefficients(frame.colorspace);
        // The result is ignored, because the call fails for RGB input, which needs no matrix.
        sws_setColorspaceDetails(scaler_.get(), matrix, frame.color_range == AVCOL_RANGE_JPEG, matrix, 1, 0, 1 << 16,
                                 1 << 16);
    }
    const int row_bytes = frame.width * int(sizeof(Rgb));
    const int pitches[4] = {round_up(row_bytes, kRowAlignment) + kRowAlignment};
    const std::shared_ptr<Buffer> storage = buffers_.take();
    storage->reserve(Memory::host, std::size_t(pitches[0]) * frame.height);
    std::uint8_t* const planes[4] = {reinterpret_cast<std::uint8_t*>(storage->data())};
    ffmpeg::check(sws_scale(scaler_.get(), frame.data, frame.linesize, 0, frame.height, planes, pitches),
                  "convert a picture");
    Raster raster;
    raster.size = {frame.width, frame.height};
    raster.planes[0] = {planes[0], row_bytes, frame.height, pitches[0]};
    raster.owner = storage;
    return raster;
}

}  // namespace midview
