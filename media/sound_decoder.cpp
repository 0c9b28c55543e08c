#include "media/sound_decoder.hpp"

#include "core/error.hpp"

namespace midview {

SoundDecoder::SoundDecoder(const SoundTrack& track, Format format)
    : format_(format), resampler_(ffmpeg::own(swr_alloc())) {
    const AVCodec* decoder = avcodec_find_decoder(track.parameters->codec_id);
    if (!decoder) throw Error("this FFmpeg cannot decode {} audio", avcodec_get_name(track.parameters->codec_id));
    codec_ = ffmpeg::own(avcodec_alloc_context3(decoder));
    ffmpeg::check(avcodec_parameters_to_context(codec_.get(), track.parameters.get()), "set up an audio decoder");
    codec_->pkt_timebase = track.time_base;
    ffmpeg::check(avcodec_open2(codec_.get(), decoder, nullptr), "open an audio decoder");
}

void SoundDecoder::decode(const AVPacket& packet, const std::function<void(const AVFrame&, double)>& take) {
    if (avcodec_send_packet(codec_.get(), &packet) < 0) return;
    const ffmpeg::Frame decoded = ffmpeg::own(av_frame_alloc());
    while (avcodec_receive_frame(codec_.get(), decoded.get()) == 0) {
        if (decoded->ch_layout.order == AV_CHANNEL_ORDER_UNSPEC) {
            av_channel_layout_default(&decoded->ch_layout, decoded->ch_layout.nb_channels);
        }
        const ffmpeg::Frame samples = new_frame();
        int status = swr_convert_frame(resampler_.get(), samples.get(), decoded.get());
        if (status == AVERROR_INPUT_CHANGED) {
            swr_close(resampler_.get());
            status = swr_convert_frame(resampler_.get(), samples.get(), decoded.get());
        }
        ffmpeg::check(status, "convert audio");
        const std::int64_t timestamp = decoded->pts == AV_NOPTS_VALUE ? packet.pts : decoded->pts;
        take(*samples, double(timestamp) * av_q2d(codec_->pkt_timebase));
    }
}

void SoundDecoder::flush() {
    avcodec_flush_buffers(codec_.get());
    swr_close(resampler_.get());
}

ffmpeg::Frame SoundDecoder::new_frame() const {
    ffmpeg::Frame frame = ffmpeg::own(av_frame_alloc());
    frame->sample_rate = format_.rate;
    frame->format = format_.samples;
    av_channel_layout_default(&frame->ch_layout, format_.channels);
    return frame;
}

}  // namespace midview
