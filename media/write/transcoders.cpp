#include "media/write/transcoders.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "core/error.hpp"
#include "core/log.hpp"
#include "media/read/sound.hpp"

namespace midview {
namespace {

constexpr int kEncodedRate = 48000;
constexpr int kBitRatePerChannel = 96000;

ffmpeg::Owned<AVCodecContext> open_audio_encoder(const AVOutputFormat& container, int channels) {
    const bool webm = std::string_view(container.name) == "webm";
    const AVCodec* encoder = avcodec_find_encoder_by_name(webm ? "libopus" : "aac");
    if (!encoder) throw Error("this FFmpeg has no audio encoder for {}; use .mkv or --no-audio", container.name);
    auto codec = ffmpeg::own(avcodec_alloc_context3(encoder));
    codec->sample_rate = kEncodedRate;
    codec->time_base = {1, kEncodedRate};
    codec->sample_fmt = webm ? AV_SAMPLE_FMT_FLT : AV_SAMPLE_FMT_FLTP;
    av_channel_layout_default(&codec->ch_layout, channels);
    codec->bit_rate = std::int64_t(kBitRatePerChannel) * channels;
    if (container.flags & AVFMT_GLOBALHEADER) codec->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    ffmpeg::check(avcodec_open2(codec.get(), encoder, nullptr), "open an audio encoder");
    return codec;
}

/// Rounds a channel count up to a layout that both AAC and Opus support: mono, stereo, 5.1 or 7.1.
int encoded_channels(int channels) {
    return channels <= 2 ? channels : channels <= 6 ? 6 : 8;
}

class AudioTranscoder : public Transcoder {
public:
    AudioTranscoder(const MediaTrack& track, Muxer& muxer)
        : muxer_(muxer),
          encoder_(open_audio_encoder(muxer.kind(), encoded_channels(track.parameters->ch_layout.nb_channels))),
          decoder_(track, {kEncodedRate, encoder_->ch_layout.nb_channels, encoder_->sample_fmt}),
          waiting_(ffmpeg::own(av_audio_fifo_alloc(encoder_->sample_fmt, encoder_->ch_layout.nb_channels, 1))),
          stream_(muxer.add_stream(*encoder_)) {}

    AVStream& stream() const override { return stream_; }

    void write(AVPacket& packet) override {
        decoder_.decode(packet, [&](const AVFrame& samples, double time) {
            // Timestamps come from counting samples, except across a gap in the source.
            const std::int64_t stated = std::llround(time * kEncodedRate) - av_audio_fifo_size(waiting_.get());
            if (!next_sample_ || stated > *next_sample_ + kEncodedRate / 20) next_sample_ = stated;
            ffmpeg::check(av_audio_fifo_write(waiting_.get(), reinterpret_cast<void**>(samples.extended_data),
                                              samples.nb_samples),
                          "queue audio");
            while (av_audio_fifo_size(waiting_.get()) >= encoder_->frame_size) encode_waiting(encoder_->frame_size);
        });
    }

    void finish() override {
        if (const int rest = av_audio_fifo_size(waiting_.get())) encode_waiting(rest);
        encode(nullptr);
    }

private:
    void encode_waiting(int count) {
        const ffmpeg::Frame frame = decoder_.new_frame();
        frame->nb_samples = count;
        frame->pts = std::exchange(*next_sample_, *next_sample_ + count);
        ffmpeg::check(av_frame_get_buffer(frame.get(), 0), "allocate audio");
        ffmpeg::check(av_audio_fifo_read(waiting_.get(), reinterpret_cast<void**>(frame->extended_data), count),
                      "take audio");
        encode(frame.get());
    }

    void encode(const AVFrame* frame) {
        ffmpeg::encode(*encoder_, frame, [&](AVPacket& packet) { muxer_.write(packet, stream_, encoder_->time_base); });
    }

    Muxer& muxer_;
    ffmpeg::Owned<AVCodecContext> encoder_;
    SoundDecoder decoder_;
    ffmpeg::Owned<AVAudioFifo> waiting_;
    AVStream& stream_;
    std::optional<std::int64_t> next_sample_;
};

/// Converts between text formats by way of ASS, which all of FFmpeg's decoders give and its encoders take.
class SubtitleTranscoder : public Transcoder {
public:
    SubtitleTranscoder(const MediaTrack& track, const AVCodec& decoder, const AVCodec& encoder, Muxer& muxer)
        : muxer_(muxer),
          decoder_(ffmpeg::own(avcodec_alloc_context3(&decoder))),
          encoder_(ffmpeg::own(avcodec_alloc_context3(&encoder))) {
        ffmpeg::check(avcodec_parameters_to_context(decoder_.get(), track.parameters.get()), "describe subtitles");
        decoder_->pkt_timebase = track.time_base;
        ffmpeg::check(avcodec_open2(decoder_.get(), &decoder, nullptr), "open a subtitle decoder");

        // The header holds the styles. It must end in a zero, and the encoder frees it.
        encoder_->subtitle_header_size = decoder_->subtitle_header_size;
        encoder_->subtitle_header = static_cast<std::uint8_t*>(av_mallocz(decoder_->subtitle_header_size + 1));
        if (!encoder_->subtitle_header) throw std::bad_alloc();
        std::copy_n(decoder_->subtitle_header, decoder_->subtitle_header_size, encoder_->subtitle_header);
        encoder_->time_base = {1, 1000};
        ffmpeg::check(avcodec_open2(encoder_.get(), &encoder, nullptr), "open a subtitle encoder");
        stream_ = &muxer.add_stream(*encoder_);
    }

    AVStream& stream() const override { return *stream_; }

    void write(AVPacket& packet) override {
        AVSubtitle subtitle = {};
        const std::unique_ptr<AVSubtitle, decltype(&avsubtitle_free)> contents(&subtitle, avsubtitle_free);
        int decoded = 0;
        int size = avcodec_decode_subtitle2(decoder_.get(), &subtitle, &decoded, &packet);
        if (size >= 0 && subtitle.num_rects == 0) return;  // MP4 marks the end of a subtitle with an empty one.
        if (size >= 0) size = avcodec_encode_subtitle(encoder_.get(), text_.data(), int(text_.size()), &subtitle);
        if (size < 0) {
            return warn("the subtitle at {:.2f} s is left out, because it is damaged or is not UTF-8",
                        double(packet.pts) * av_q2d(decoder_->pkt_timebase));
        }
        const ffmpeg::Packet encoded = ffmpeg::own(av_packet_alloc());
        encoded->data = text_.data();  // The muxer copies data that has no reference count.
        encoded->size = size;
        encoded->dts = encoded->pts = av_rescale_q(subtitle.pts, {1, AV_TIME_BASE}, encoder_->time_base);
        encoded->duration = subtitle.end_display_time;
        if (size > 0) muxer_.write(*encoded, *stream_, encoder_->time_base);
    }

private:
    Muxer& muxer_;
    ffmpeg::Owned<AVCodecContext> decoder_;
    ffmpeg::Owned<AVCodecContext> encoder_;
    AVStream* stream_ = nullptr;
    std::vector<std::uint8_t> text_ = std::vector<std::uint8_t>(1 << 16);
};

}  // namespace

std::unique_ptr<Transcoder> open_audio_transcoder(const MediaTrack& track, Muxer& muxer) {
    return std::make_unique<AudioTranscoder>(track, muxer);
}

std::unique_ptr<Transcoder> open_subtitle_transcoder(const MediaTrack& track, Muxer& muxer) {
    const AVCodecDescriptor* source = avcodec_descriptor_get(track.parameters->codec_id);
    if (!source || !(source->props & AV_CODEC_PROP_TEXT_SUB) || muxer.is("mpegts")) return nullptr;
    const AVCodec* decoder = avcodec_find_decoder(source->id);
    const AVCodec* encoder = avcodec_find_encoder(muxer.is("matroska") ? AV_CODEC_ID_SUBRIP
                                                  : muxer.is("webm")   ? AV_CODEC_ID_WEBVTT
                                                                       : AV_CODEC_ID_MOV_TEXT);
    if (!decoder || !encoder) return nullptr;
    return std::make_unique<SubtitleTranscoder>(track, *decoder, *encoder, muxer);
}

}  // namespace midview
