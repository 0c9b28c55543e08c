#include "media/write/track_writer.hpp"

#include <algorithm>
#include <cmath>

#include "core/log.hpp"

namespace midview {
namespace {

// These times are in seconds.
/// The furthest apart in time that a file may store neighbouring packets of different tracks.
constexpr double kInterleaveSlack = 2;
/// A subtitle that appeared longer ago than this is not looked for when an output starts in the middle of its source.
constexpr double kLongestSubtitle = 60;
/// A subtitle is written only once it is over, so that it can be cut where the output ends. It waits no longer than
/// this, because FFmpeg holds back the other streams for only ten seconds.
constexpr double kLongestWait = 8;
/// Nobody notices that sound is out of step with the pictures by less than this.
constexpr double kUnnoticedOffset = 0.04;

bool is_audio(const MediaTrack& track) {
    return track.parameters->codec_type == AVMEDIA_TYPE_AUDIO;
}

}  // namespace

TrackWriter::TrackWriter(std::unique_ptr<TrackReader> reader, Muxer& muxer, double start)
    : reader_(std::move(reader)), muxer_(muxer), start_(start) {
    double lead = kInterleaveSlack;
    for (const MediaTrack& track : reader_->tracks()) {
        AVStream* stream = outputs_.emplace_back(open(track)).stream;
        if (!stream) continue;
        stream->disposition = track.disposition;
        muxer.label(stream->metadata, track.labels);
        if (!is_audio(track)) lead = kLongestSubtitle;
    }
    if (start > lead) reader_->seek(start - lead);
}

TrackWriter::Output TrackWriter::open(const MediaTrack& track) {
    if (muxer_.is("flv") && !outputs_.empty()) {
        warn("audio track {} is left out, because RTMP carries only one", outputs_.size() + 1);
        return {};
    }
    const bool changes = !muxer_.is("mpegts") && reader_->changes_format(track);
    if (!changes && muxer_.accepts(*track.parameters, track.time_base)) {
        return {&muxer_.add_stream(*track.parameters, track.time_base)};
    }
    const std::string name = fmt::format("{} track {}", is_audio(track) ? "audio" : "subtitle", outputs_.size() + 1);
    const std::string reason =
        changes ? "its rate or its channels change"
                : fmt::format("{} cannot hold {}", muxer_.kind().name, avcodec_get_name(track.parameters->codec_id));
    auto transcoder = is_audio(track) ? open_audio_transcoder(track, muxer_) : open_subtitle_transcoder(track, muxer_);
    if (!transcoder) {
        warn("{} is left out, because {}", name, reason);
        return {};
    }
    AVStream& stream = transcoder->stream();
    notice("{} is encoded as {}, because {}", name, avcodec_get_name(stream.codecpar->codec_id), reason);
    return {&stream, std::move(transcoder)};
}

void TrackWriter::align(double time, double output_time) {
    if (std::abs(time - output_time - start_) < kUnnoticedOffset) return;
    start_ = time - output_time;
    aligned_at_ = time;
    next_ = nullptr;
    reader_->seek(time - kInterleaveSlack);
}

void TrackWriter::write_until(double time) {
    write_packets(time, HUGE_VAL);
}

void TrackWriter::finish(double end) {
    write_packets(end + kInterleaveSlack, end);
    for (const Output& output : outputs_) {
        if (output.transcoder) output.transcoder->finish();
    }
}

void TrackWriter::write_packets(double until, double end) {
    while ((next_ || (next_ = reader_->read())) && reader_->time_of(*next_) < until) {
        const MediaTrack& track = reader_->tracks()[next_->stream_index];
        const double wait = std::min(double(next_->duration) * av_q2d(track.time_base), kLongestWait);
        if (!is_audio(track) && end == HUGE_VAL && reader_->time_of(*next_) + wait >= until) return;
        const ffmpeg::Packet packet = std::move(next_);
        Output& output = outputs_[packet->stream_index];
        if (!output.stream || !place(*packet, end)) continue;
        // Containers reject timestamps that go back, and equal ones except in subtitles.
        if (packet->pts < output.last_timestamp + is_audio(track)) continue;
        output.last_timestamp = packet->pts;
        if (output.transcoder) {
            output.transcoder->write(*packet);
        } else if (track.parameters->codec_id != AV_CODEC_ID_AAC || keeps_format(*packet, output)) {
            muxer_.write(*packet, *output.stream, track.time_base);
        }
    }
}

/// Moves a packet to the output's clock. Returns false if it lies outside the output.
bool TrackWriter::place(AVPacket& packet, double end) const {
    const MediaTrack& track = reader_->tracks()[packet.stream_index];
    const double ticks_left = (end - reader_->time_of(packet)) / av_q2d(track.time_base);
    if (ticks_left <= 0 || reader_->time_of(packet) < aligned_at_) return false;
    if (!is_audio(track) && ticks_left < double(packet.duration)) packet.duration = std::llround(ticks_left);
    packet.dts = packet.pts -= std::llround(start_ / av_q2d(track.time_base));
    if (packet.pts >= 0) return true;
    // If the output starts where the source does, sound from before the first picture is kept to prime the decoder.
    if (is_audio(track)) return start_ == 0;
    packet.duration += packet.pts;  // A subtitle that is still showing is shortened.
    packet.dts = packet.pts = 0;
    return packet.duration > 0;
}

/// Returns whether an AAC packet has the format of the track's first. Another would play at the wrong speed, or not at
/// all.
bool TrackWriter::keeps_format(const AVPacket& packet, Output& output) const {
    if (!output.adts_format) output.adts_format = adts_format(packet);
    if (muxer_.is("mpegts") || output.adts_format == adts_format(packet)) return true;
    if (!std::exchange(output.warned_of_format, true)) {
        warn(
            "audio track {} changes its format at {:.2f} s, and is left out where it differs; convert its parts to one "
            "format first",
            packet.stream_index + 1, start_ + reader_->time_of(packet));
    }
    return false;
}

}  // namespace midview
