#include "media/read/track_clock.hpp"

#include <algorithm>
#include <cmath>
#include <span>

namespace midview {
namespace {

/// No more packets than this wait for a picture, since the pictures may end before the sound.
constexpr std::size_t kMaxWaiting = 256;
/// A recording's sound may be stored before its first picture, but starts within this many seconds of it.
constexpr double kLongestLead = 5;

}  // namespace

TrackClock::TrackClock(const Demuxer& input, int video_stream, double origin)
    : may_be_joined_(input.may_be_joined()), video_stream_(video_stream), recordings_{{.shift = -origin}} {
    for (const AVStream* stream : std::span(input.format().streams, input.format().nb_streams)) {
        streams_.push_back({av_q2d(stream->time_base), stream->codecpar->codec_type});
    }
}

void TrackClock::add(const AVPacket* packet) {
    at_end_ = !packet;
    if (!packet || packet->pts == AV_NOPTS_VALUE || packet->stream_index >= std::ssize(streams_)) return;
    const AVMediaType type = streams_[packet->stream_index].type;
    if (type == AVMEDIA_TYPE_AUDIO || type == AVMEDIA_TYPE_SUBTITLE) {
        waiting_.push_back(ffmpeg::own(av_packet_clone(packet)));
    }
    if (packet->stream_index == video_stream_ && may_be_joined_) add_picture(*packet);
}

/// A picture that shares a container's packet with the one before it has no position.
void TrackClock::add_picture(const AVPacket& packet) {
    Stream& video = streams_[video_stream_];
    if (packet.pos >= 0) video.position = packet.pos;
    if (video.position < scanned_) return;
    const double time = double(packet.pts) * video.tick, duration = double(packet.duration) * video.tick;
    if (video.position > scanned_ && packet.dts != AV_NOPTS_VALUE) {
        scanned_ = video.position;
        const double decoding_time = double(packet.dts) * video.tick;
        if (last_decoding_time_ && is_join(decoding_time - *last_decoding_time_, duration)) {
            recordings_.push_back({scanned_, time, end_ - time});
        }
        last_decoding_time_ = decoding_time;
        if (positions_.empty() || end_ > positions_.rbegin()->first + 1) positions_[end_] = scanned_;
    }
    end_ = std::max(end_, time + duration + recordings_.back().shift);
}

ffmpeg::Packet TrackClock::take() {
    if (waiting_.empty()) return nullptr;
    AVPacket& packet = *waiting_.front();
    Stream& stream = streams_[packet.stream_index];
    if (packet.pos >= 0) stream.position = packet.pos;
    const double time = double(packet.pts) * stream.tick;
    const std::optional<std::size_t> recording = may_be_joined_ ? recording_of(stream, time) : 0;
    if (!recording) return nullptr;

    stream.recording = *recording;
    if (stream.type == AVMEDIA_TYPE_AUDIO) stream.time = time;
    packet.dts = packet.pts += std::llround(recordings_[*recording].shift / stream.tick);
    ffmpeg::Packet retimed = std::move(waiting_.front());
    waiting_.pop_front();
    return retimed;
}

/// Returns the recording that a stream's packet belongs to, or nothing if more pictures are needed to tell.
std::optional<std::size_t> TrackClock::recording_of(const Stream& stream, double time) const {
    const bool may_wait = !at_end_ && waiting_.size() < kMaxWaiting;
    if (stream.position > scanned_ && may_wait) return std::nullopt;
    const auto next = std::ranges::upper_bound(recordings_, stream.position, {}, &Recording::position);
    const std::size_t around = next - recordings_.begin() - 1;
    if (around > stream.recording) return around;
    if (!stream.time || time == *stream.time || !is_join(time - *stream.time, 0)) return stream.recording;

    // The stream's clock has jumped, so the packet may be stored ahead of its recording's first picture.
    const std::size_t following = stream.recording + 1;
    if (following == recordings_.size()) return may_wait ? std::nullopt : std::optional(stream.recording);
    return std::abs(time - recordings_[following].start) < kLongestLead ? following : stream.recording;
}

std::int64_t TrackClock::rewind_to(double time) {
    waiting_.clear();
    at_end_ = false;
    for (Stream& stream : streams_) stream = {stream.tick, stream.type};
    const auto later = positions_.upper_bound(time);
    return time <= 0 || later == positions_.begin() ? 0 : std::prev(later)->second;
}

void TrackClock::restart() {
    rewind_to(0);
    recordings_.resize(1);
    positions_.clear();
    last_decoding_time_.reset();
    scanned_ = -1;
    end_ = 0;
}

}  // namespace midview
