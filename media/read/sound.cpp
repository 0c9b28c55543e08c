#include "media/read/sound.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "core/error.hpp"

namespace midview {

SoundDecoder::SoundDecoder(const MediaTrack& track, Format format)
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

namespace {

// These times are in seconds.
constexpr double kTolerance = 0.045;   ///< Viewers begin to notice sound that leads the picture by more than this.
constexpr double kMaxDecodeAhead = 2;  ///< For a longer jump, seeking is quicker than decoding on.
constexpr double kPreRoll = 0.2;       ///< A seek lands this much early, so that the decoder can settle.

int main_track(const std::vector<MediaTrack>& tracks) {
    const auto found = std::ranges::find_if(
        tracks, [](const MediaTrack& track) { return track.disposition & AV_DISPOSITION_DEFAULT; });
    return found == tracks.end() ? 0 : int(found - tracks.begin());
}

}  // namespace

SoundCursor::SoundCursor(std::unique_ptr<TrackReader> reader, int rate)
    : reader_(std::move(reader)),
      track_(main_track(reader_->tracks())),
      rate_(rate),
      decoder_(reader_->tracks()[track_], {rate, kChannels, AV_SAMPLE_FMT_FLT}) {}

void SoundCursor::read(double time, std::span<float> block) {
    if (std::abs(time - double(position_) / rate_) > kTolerance) jump_to(std::llround(time * rate_));
    const std::int64_t end = position_ + std::ssize(block) / kChannels;
    do {
        const std::int64_t past = std::clamp(position_, decoded_start_, decoded_end()) - decoded_start_;
        decoded_.erase(decoded_.begin(), decoded_.begin() + past * kChannels);
        decoded_start_ += past;
    } while (decoded_end() < end && decode_packet());

    std::ranges::fill(block, 0.0f);
    if (const std::int64_t count = std::min(end, decoded_end()) - decoded_start_; count > 0) {
        std::copy_n(decoded_.begin(), count * kChannels, block.begin() + (decoded_start_ - position_) * kChannels);
    }
    position_ = end;
}

void SoundCursor::jump_to(std::int64_t position) {
    if (position < position_ || position > position_ + kMaxDecodeAhead * rate_) {
        reader_->seek(double(position) / rate_ - kPreRoll);
        decoder_.flush();
        decoded_.clear();
        decoded_start_ = position;
    }
    position_ = position;
}

bool SoundCursor::decode_packet() {
    const ffmpeg::Packet packet = reader_->read();
    if (!packet) return false;
    if (packet->stream_index != track_) return true;
    decoder_.decode(*packet, [&](const AVFrame& samples, double time) {
        // Timestamps are rounded, so the position comes from counting samples unless the two clearly disagree.
        const std::int64_t stated = std::llround(time * rate_);
        if (double(std::abs(stated - decoded_end())) > kTolerance * rate_) {
            decoded_.clear();
            decoded_start_ = stated;
        }
        const auto* values = reinterpret_cast<const float*>(samples.data[0]);
        decoded_.insert(decoded_.end(), values, values + std::ptrdiff_t(samples.nb_samples) * kChannels);
    });
    return true;
}

}  // namespace midview
