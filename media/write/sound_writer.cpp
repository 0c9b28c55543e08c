#include "media/write/sound_writer.hpp"

#include <cmath>
#include <optional>

#include "core/error.hpp"
#include "core/log.hpp"
#include "media/read/sound.hpp"

namespace midview {
namespace {

/// The furthest apart in time, in seconds, that a file may store neighbouring packets of different tracks.
constexpr double kInterleaveSlack = 2;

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

}  // namespace

class SoundWriter::Transcoder {
public:
    Transcoder(const SoundTrack& track, Muxer& muxer)
        : muxer_(muxer),
          encoder_(open_audio_encoder(muxer.kind(), encoded_channels(track.parameters->ch_layout.nb_channels))),
          decoder_(track, {kEncodedRate, encoder_->ch_layout.nb_channels, encoder_->sample_fmt}),
          waiting_(ffmpeg::own(av_audio_fifo_alloc(encoder_->sample_fmt, encoder_->ch_layout.nb_channels, 1))),
          stream_(muxer.add_stream(*encoder_)) {}

    AVStream& stream() const { return stream_; }

    void write(const AVPacket& packet) {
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

    void finish() {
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

SoundWriter::SoundWriter(std::unique_ptr<SoundReader> reader, Muxer& muxer, double start)
    : reader_(std::move(reader)), muxer_(muxer), start_(start) {
    for (const SoundTrack& source : reader_->tracks()) {
        Track& track = tracks_.emplace_back();
        if (muxer.accepts(*source.parameters)) {
            track.stream = &muxer.add_stream(*source.parameters, source.time_base);
        } else {
            track.transcoder = std::make_unique<Transcoder>(source, muxer);
            track.stream = &track.transcoder->stream();
            notice("audio track {} is encoded as {}, because {} cannot hold {}", tracks_.size(),
                   avcodec_get_name(track.stream->codecpar->codec_id), muxer.kind().name,
                   avcodec_get_name(source.parameters->codec_id));
        }
        track.stream->disposition = source.disposition;
        for (const auto& [key, value] : source.labels) {
            ffmpeg::check(av_dict_set(&track.stream->metadata, key.c_str(), value.c_str(), 0), "label a track");
        }
    }
    if (start > kInterleaveSlack) reader_->seek(start - kInterleaveSlack);
}

SoundWriter::~SoundWriter() = default;

void SoundWriter::write_until(double time) {
    write_packets(time, time);
}

void SoundWriter::finish(double end) {
    write_packets(end + kInterleaveSlack, end);
    for (const Track& track : tracks_) {
        if (track.transcoder) track.transcoder->finish();
    }
}

void SoundWriter::write_packets(double until, double end) {
    while ((next_ || (next_ = reader_->read())) && reader_->time_of(*next_) < until) {
        const ffmpeg::Packet packet = std::move(next_);
        const double time = reader_->time_of(*packet);
        // If the output starts where the source does, packets before the first picture are kept to prime the decoder.
        if ((start_ == 0 || time >= start_) && time < end) write(*packet);
    }
}

void SoundWriter::write(AVPacket& packet) {
    const AVRational time_base = reader_->tracks()[packet.stream_index].time_base;
    Track& track = tracks_[packet.stream_index];
    packet.dts = packet.pts -= std::llround(start_ / av_q2d(time_base));
    if (packet.pts <= track.last_timestamp) return;  // Containers reject timestamps that do not increase.
    track.last_timestamp = packet.pts;
    track.transcoder ? track.transcoder->write(packet) : muxer_.write(packet, *track.stream, time_base);
}

}  // namespace midview
