#include "media/sound_reader.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "media/read/demuxer.hpp"

namespace midview {
namespace {

constexpr std::size_t kKeptLivePackets = 2048;

/// Gives the packet its track's number and the frames' clock. False if it is of no track.
bool adopt(AVPacket& packet, const std::vector<SoundTrack>& tracks, double origin) {
    const auto track = std::ranges::find(tracks, packet.stream_index, &SoundTrack::stream);
    if (track == tracks.end() || packet.pts == AV_NOPTS_VALUE) return false;
    packet.stream_index = int(track - tracks.begin());
    packet.pts -= std::llround(origin / av_q2d(track->time_base));
    packet.dts = packet.pts;
    return true;
}

class FileSound : public SoundReader {
public:
    FileSound(std::unique_ptr<Demuxer> demuxer, double origin)
        : SoundReader(sound_tracks(demuxer->format())), demuxer_(std::move(demuxer)), origin_(origin) {}

    ffmpeg::Packet read() override {
        ffmpeg::Packet packet = demuxer_->read();
        while (packet && !adopt(*packet, tracks(), origin_)) packet = demuxer_->read();
        return packet;
    }

    void seek(double seconds) override {
        // Where that fails, reading on still comes to any later time.
        demuxer_->seek(-1, std::llround((origin_ + std::max(seconds, 0.0)) * AV_TIME_BASE));
    }

private:
    std::unique_ptr<Demuxer> demuxer_;
    double origin_;
};

}  // namespace

std::vector<SoundTrack> sound_tracks(const AVFormatContext& format) {
    std::vector<SoundTrack> tracks;
    for (const AVStream* stream : std::span(format.streams, format.nb_streams)) {
        if (stream->codecpar->codec_type != AVMEDIA_TYPE_AUDIO || stream->codecpar->sample_rate <= 0) continue;
        auto parameters = ffmpeg::own(avcodec_parameters_alloc());
        ffmpeg::check(avcodec_parameters_copy(parameters.get(), stream->codecpar), "describe an audio track");
        tracks.push_back({std::move(parameters), stream->time_base, stream->disposition, {}, stream->index});
        for (const char* key : {"language", "title"}) {
            const AVDictionaryEntry* label = av_dict_get(stream->metadata, key, nullptr, 0);
            if (label) tracks.back().labels[key] = label->value;
        }
    }
    return tracks;
}

std::unique_ptr<SoundReader> open_file_sound(const std::string& input, double origin, const std::stop_token& cancel) {
    // Not by a signal: an interrupted export still finishes its sound.
    return std::make_unique<FileSound>(std::make_unique<Demuxer>(input, [cancel] { return cancel.stop_requested(); }),
                                       origin);
}

class LiveSound::Reader : public SoundReader {
public:
    explicit Reader(std::shared_ptr<LiveSound> sound) : SoundReader(sound->tracks_), sound_(std::move(sound)) {}

    ffmpeg::Packet read() override {
        const std::lock_guard lock(sound_->mutex_);
        next_ = std::max(next_, sound_->dropped_);
        if (next_ - sound_->dropped_ == std::ssize(sound_->packets_)) return nullptr;
        return ffmpeg::own(av_packet_clone(sound_->packets_[next_++ - sound_->dropped_].get()));
    }

    void seek(double /*seconds*/) override {}

private:
    std::shared_ptr<LiveSound> sound_;
    std::int64_t next_ = 0;
};

void LiveSound::add(ffmpeg::Packet packet, double origin) {
    if (!adopt(*packet, tracks_, origin)) return;
    const std::lock_guard lock(mutex_);
    packets_.push_back(std::move(packet));
    for (; packets_.size() > kKeptLivePackets; ++dropped_) packets_.pop_front();
}

std::unique_ptr<SoundReader> LiveSound::open_reader() {
    return std::make_unique<Reader>(shared_from_this());
}

}  // namespace midview
