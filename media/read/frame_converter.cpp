#include "media/read/frame_converter.hpp"

extern "C" {
#include <libavutil/hwcontext.h>
#include <libavutil/imgutils.h>
}

#include "core/error.hpp"
#include "core/log.hpp"
#include "media/formats/video_tags.hpp"

namespace midview {
namespace {

/// Returns the planar format with the same samples as a camera's usual formats, or AV_PIX_FMT_NONE for any other.
AVPixelFormat planar_equivalent(AVPixelFormat format) {
    if (format == AV_PIX_FMT_YUYV422 || format == AV_PIX_FMT_UYVY422) return AV_PIX_FMT_YUV422P;
    return format == AV_PIX_FMT_NV21 ? AV_PIX_FMT_YUV420P : AV_PIX_FMT_NONE;
}

}  // namespace

Raster FrameConverter::to_raster(const AVFrame& frame) {
    const bool on_gpu = frame.format == AV_PIX_FMT_CUDA;
    const AVPixelFormat format = on_gpu
                                     ? reinterpret_cast<const AVHWFramesContext*>(frame.hw_frames_ctx->data)->sw_format
                                     : AVPixelFormat(frame.format);
    if (const AVPixelFormat planar = planar_equivalent(format); planar != AV_PIX_FMT_NONE) {
        return to_raster(*unpack(frame, planar));
    }
    Raster raster;
    raster.yuv = yuv_coding(frame, format);
    if (!raster.yuv) return convert_to_rgb(frame);
    const bool hdr = raster.yuv->transfer == Transfer::pq || raster.yuv->transfer == Transfer::hlg;
    if (hdr && !std::exchange(reported_hdr_, true)) notice("{} is HDR; it is tone-mapped to standard range", name_);

    const std::shared_ptr<const AVFrame> shared = ffmpeg::own(av_frame_clone(&frame));
    raster.owner = shared;
    raster.size = {frame.width, frame.height};
    for (int plane = 0; plane < (raster.yuv->interleaved_chroma ? 2 : 3); ++plane) {
        const int rows = plane == 0 ? frame.height : ceil_div(frame.height, 1 << raster.yuv->chroma_shift_y);
        raster.planes[plane] = {shared->data[plane], av_image_get_linesize(format, frame.width, plane), rows,
                                shared->linesize[plane]};
    }
    if (!on_gpu) return raster;
    // NVDEC has few surfaces and they die with the decoder, so the frame is copied. That takes microseconds on the GPU.
    const std::shared_ptr<Buffer> storage = buffers_.take();
    raster = raster.copied_to(device_, *storage, Memory::gpu);
    raster.owner = storage;
    device_.synchronize();
    return raster;
}

/// Rearranges the samples into planes. That takes a fraction of the time of converting them to RGB on the CPU.
ffmpeg::Frame FrameConverter::unpack(const AVFrame& frame, AVPixelFormat planar) {
    ffmpeg::Frame result = ffmpeg::own(av_frame_alloc());
    result->width = frame.width;
    result->height = frame.height;
    result->format = planar;
    ffmpeg::check(av_frame_get_buffer(result.get(), 0), "allocate a picture");
    ffmpeg::check(av_frame_copy_props(result.get(), &frame), "describe a picture");
    ffmpeg::check(sws_scale(&scaler(frame, planar, SWS_POINT), frame.data, frame.linesize, 0, frame.height,
                            result->data, result->linesize),
                  "convert a picture");
    return result;
}

/// Converts with swscale the other formats that YuvPixels cannot read, such as RGB in any order, grey and palettes.
Raster FrameConverter::convert_to_rgb(const AVFrame& frame) {
    constexpr int kRowAlignment = 64;  // Rows are padded, because swscale writes whole SIMD vectors.
    SwsContext& to_rgb = scaler(frame, AV_PIX_FMT_RGB24, SWS_BILINEAR | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INT);
    if (frame.color_range != AVCOL_RANGE_UNSPECIFIED) {
        const int* matrix = sws_getCoefficients(frame.colorspace);
        // The result is ignored, because the call fails for RGB input, which needs no matrix.
        sws_setColorspaceDetails(&to_rgb, matrix, frame.color_range == AVCOL_RANGE_JPEG, matrix, 1, 0, 1 << 16,
                                 1 << 16);
    }
    const int row_bytes = frame.width * int(sizeof(Rgb));
    const int pitches[4] = {round_up(row_bytes, kRowAlignment) + kRowAlignment};
    const std::shared_ptr<Buffer> storage = buffers_.take();
    storage->reserve(Memory::host, std::size_t(pitches[0]) * frame.height);
    std::uint8_t* const planes[4] = {reinterpret_cast<std::uint8_t*>(storage->data())};
    ffmpeg::check(sws_scale(&to_rgb, frame.data, frame.linesize, 0, frame.height, planes, pitches),
                  "convert a picture");
    Raster raster;
    raster.size = {frame.width, frame.height};
    raster.planes[0] = {planes[0], row_bytes, frame.height, pitches[0]};
    raster.owner = storage;
    return raster;
}

SwsContext& FrameConverter::scaler(const AVFrame& frame, AVPixelFormat target, int flags) {
    scaler_.reset(sws_getCachedContext(scaler_.release(), frame.width, frame.height, AVPixelFormat(frame.format),
                                       frame.width, frame.height, target, flags, nullptr, nullptr, nullptr));
    if (!scaler_) throw Error("cannot read {}: its pixel format is not supported", name_);
    return *scaler_;
}

}  // namespace midview
