#include "media/read/tracks.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <span>

namespace midview {
namespace {

constexpr std::size_t kMaxLivePackets = 2048;

class FileTracks : public TrackReader {
public:
    FileTracks(std::unique_ptr<Demuxer> demuxer, AVMediaType type, int video_stream, double origin)
        : TrackReader(tracks_of(demuxer->format(), type)),
          demuxer_(std::move(demuxer)),
          clock_(*demuxer_, video_stream, origin),
          origin_(origin) {}

    // A failed seek is harmless, because reading on still reaches any later time.
    void seek(double seconds) override {
        pending_ = nullptr;
        if (!demuxer_->seeks_by_bytes()) {
            clock_.restart();
            demuxer_->seek(-1, std::llround((origin_ + std::max(seconds, 0.0)) * AV_TIME_BASE));
            return;
        }
        // A timestamp may occur in each recording of a concatenated file, so only reading finds a time for certain.
        constexpr double kLongestPacket = 1, kInterleaveSlack = 2;
        demuxer_->seek_to_byte(clock_.rewind_to(seconds - kLongestPacket - kInterleaveSlack));
        ffmpeg::Packet packet = read_any();
        while (packet && seconds_of(*packet) < seconds - kLongestPacket) packet = read_any();
        pending_ = std::move(packet);
    }

    bool changes_format(const MediaTrack& track) override {
        constexpr int kSamples = 32, kPacketsPerSample = 100;
        if (!demuxer_->seeks_by_bytes() || track.parameters->codec_id != AV_CODEC_ID_AAC) return false;
        const std::int64_t size = avio_size(demuxer_->format().pb);
        std::set<int> formats;
        for (int sample = 0; sample < kSamples; ++sample) {
            demuxer_->seek_to_byte(size / kSamples * sample);
            ffmpeg::Packet packet;
            for (int count = 0; count < kPacketsPerSample && (packet = demuxer_->read()); ++count) {
                if (packet->stream_index == track.stream) formats.insert(adts_format(*packet));
            }
        }
        demuxer_->seek_to_byte(0);
        formats.erase(0);
        return formats.size() > 1;
    }

private:
    ffmpeg::Packet read_any() override {
        ffmpeg::Packet retimed = pending_ ? std::move(pending_) : clock_.take();
        for (bool more = true; more && !retimed; retimed = clock_.take()) {
            const ffmpeg::Packet packet = demuxer_->read();
            clock_.add(packet.get());
            more = packet != nullptr;
        }
        return retimed;
    }

    double seconds_of(const AVPacket& packet) const {
        return double(packet.pts) * av_q2d(demuxer_->format().streams[packet.stream_index]->time_base);
    }

    std::unique_ptr<Demuxer> demuxer_;
    TrackClock clock_;
    double origin_;
    ffmpeg::Packet pending_;  ///< The packet at which a seek has stopped.
};

}  // namespace

Labels labels_of(const AVDictionary* metadata, std::initializer_list<const char*> keys) {
    Labels labels;
    for (const char* key : keys) {
        const AVDictionaryEntry* entry = av_dict_get(metadata, key, nullptr, 0);
        if (entry && *entry->value) labels[key] = entry->value;
    }
    return labels;
}

std::vector<MediaTrack> tracks_of(const AVFormatContext& format, AVMediaType type) {
    std::vector<MediaTrack> tracks;
    for (const AVStream* stream : std::span(format.streams, format.nb_streams)) {
        const AVCodecParameters& stated = *stream->codecpar;
        if (stated.codec_type != type || (type == AVMEDIA_TYPE_AUDIO && stated.sample_rate <= 0)) continue;
        auto parameters = ffmpeg::own(avcodec_parameters_alloc());
        ffmpeg::check(avcodec_parameters_copy(parameters.get(), &stated), "describe a track");
        tracks.push_back({std::move(parameters), stream->time_base, stream->disposition,
                          labels_of(stream->metadata, {"language", "title"}), stream->index});
    }
    return tracks;
}

int adts_format(const AVPacket& packet) {
    if (packet.size < 4 || packet.data[0] != 0xff || (packet.data[1] & 0xf6) != 0xf0) return 0;
    return 1 + ((packet.data[2] << 8 | packet.data[3]) & 0xfdc0);
}

ffmpeg::Packet TrackReader::read() {
    while (ffmpeg::Packet packet = read_any()) {
        const auto track = std::ranges::find(tracks_, packet->stream_index, &MediaTrack::stream);
        if (track == tracks_.end()) continue;
        packet->stream_index = int(track - tracks_.begin());
        return packet;
    }
    return nullptr;
}

std::unique_ptr<TrackReader> open_file_tracks(const std::string& input, AVMediaType type, int video_stream,
                                              double origin, const std::stop_token& cancel) {
    // Only `cancel` stops this reader, not a signal, because an interrupted export must still finish its sound.
    return std::make_unique<FileTracks>(std::make_unique<Demuxer>(input, [cancel] { return cancel.stop_requested(); }),
                                        type, video_stream, origin);
}

class LiveTracks::Reader : public TrackReader {
public:
    Reader(std::shared_ptr<LiveTracks> live, AVMediaType type)
        : TrackReader(live->tracks_.at(type)), live_(std::move(live)) {}

private:
    ffmpeg::Packet read_any() override {
        const std::lock_guard lock(live_->mutex_);
        next_ = std::max(next_, live_->dropped_);
        if (next_ - live_->dropped_ == std::ssize(live_->packets_)) return nullptr;
        return ffmpeg::own(av_packet_clone(live_->packets_[next_++ - live_->dropped_].get()));
    }

    std::shared_ptr<LiveTracks> live_;
    std::int64_t next_ = 0;
};

LiveTracks::LiveTracks(const AVFormatContext& format)
    : tracks_{{AVMEDIA_TYPE_AUDIO, tracks_of(format, AVMEDIA_TYPE_AUDIO)},
              {AVMEDIA_TYPE_SUBTITLE, tracks_of(format, AVMEDIA_TYPE_SUBTITLE)}} {}

void LiveTracks::add(const AVPacket* packet) {
    clock_.value().add(packet);
    const std::lock_guard lock(mutex_);
    while (ffmpeg::Packet retimed = clock_->take()) packets_.push_back(std::move(retimed));
    for (; packets_.size() > kMaxLivePackets; ++dropped_) packets_.pop_front();
}

std::unique_ptr<TrackReader> LiveTracks::open_reader(AVMediaType type) {
    return std::make_unique<Reader>(shared_from_this(), type);
}

}  // namespace midview
