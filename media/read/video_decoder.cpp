#include "media/read/video_decoder.hpp"

extern "C" {
#include <libavutil/opt.h>
}

#include <algorithm>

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

VideoDecoder::VideoDecoder(const std::string& name, const AVCodecParameters& parameters, AVRational time_base,
                           Mode mode, const ReadContext& context) {
    const AVCodecID id = parameters.codec_id;
    const AVCodec* decoder = avcodec_find_decoder(id);
    if (!decoder) throw Error("cannot read {}: this FFmpeg has no decoder for {}", name, avcodec_get_name(id));
    codec_ = ffmpeg::own(avcodec_alloc_context3(decoder));
    ffmpeg::check(avcodec_parameters_to_context(codec_.get(), &parameters), "set up a decoder");
    codec_->pkt_timebase = time_base;
    codec_->max_pixels = max_decoded_pixels(kBothEyes);
    // FFmpeg prefers a hardware device, and falls back to software by itself for a profile or size that the GPU lacks.
    if constexpr (kWithCuda) {
        if (is_wanted_on_nvdec(id, context) && !mode.all_views)
            codec_->hw_device_ctx = open_nvdec(context.device).release();
    }
    codec_->thread_count = codec_->hw_device_ctx ? kNvdecThreads : 0;
    if (mode.low_latency) codec_->thread_type = FF_THREAD_SLICE;
    ffmpeg::Options options;
    if (mode.all_views) options.set("view_ids", "-1");
    const int status = avcodec_open2(codec_.get(), decoder, options.get());
    if (status < 0) throw Error("cannot decode {}: {}", name, ffmpeg::error_text(status));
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

}  // namespace midview
