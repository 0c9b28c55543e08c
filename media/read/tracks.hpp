// A source's audio and subtitle tracks, as encoded packets that are timed on the clock of its frames.
#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "media/read/track_clock.hpp"

namespace midview {

/// Metadata, by FFmpeg's keys.
using Labels = std::map<std::string, std::string>;
/// Returns the entries of `metadata` that have one of the keys.
Labels labels_of(const AVDictionary* metadata, std::initializer_list<const char*> keys);

struct MediaTrack {
    std::shared_ptr<const AVCodecParameters> parameters;
    AVRational time_base;
    int disposition;
    Labels labels;  ///< The track's language and title.
    int stream;     ///< The stream's index in the container.
};

/// Returns the container's audio tracks or its subtitle tracks.
std::vector<MediaTrack> tracks_of(const AVFormatContext& format, AVMediaType type);

/// Returns a number that stands for the profile, rate and channels in an AAC packet's ADTS header, or 0 if it has no
/// such header. Only MPEG-TS keeps these for each packet; other containers keep one set for a whole track.
int adts_format(const AVPacket& packet);

/// Reads the encoded packets of all tracks of one type, in stored order.
class TrackReader {
public:
    explicit TrackReader(std::vector<MediaTrack> tracks) : tracks_(std::move(tracks)) {}
    virtual ~TrackReader() = default;

    const std::vector<MediaTrack>& tracks() const { return tracks_; }

    /// Returns the next packet. Its stream index is its place in tracks(), and its timestamps count from the first
    /// picture. Returns null at the end, or while a live source has no more packets.
    ffmpeg::Packet read();
    /// Seeks to `seconds` or somewhat earlier. A live source ignores the call.
    virtual void seek(double /*seconds*/) {}
    /// Returns whether samples from all over a file show more than one adts_format() in the track. Call it before
    /// reading.
    virtual bool changes_format(const MediaTrack& /*track*/) { return false; }

    double time_of(const AVPacket& packet) const {
        return double(packet.pts) * av_q2d(tracks_[packet.stream_index].time_base);
    }

private:
    /// Returns the next retimed packet of any stream, with the container's stream index.
    virtual ffmpeg::Packet read_any() = 0;

    std::vector<MediaTrack> tracks_;
};

/// Opens a file again for its tracks of one type, so that they never wait for pictures. `origin` is the time of the
/// first picture in the container, in seconds.
std::unique_ptr<TrackReader> open_file_tracks(const std::string& input, AVMediaType type, int video_stream,
                                              double origin, const std::stop_token& cancel);

/// Buffers the recent audio and subtitle packets of a source that can be read only once. The reading thread adds
/// packets, and readers on other threads take them.
class LiveTracks : public std::enable_shared_from_this<LiveTracks> {
public:
    explicit LiveTracks(const AVFormatContext& format);

    /// Sets the clock for the packets that follow. Call it whenever the source is opened.
    void connect(TrackClock clock) { clock_ = std::move(clock); }
    /// Takes the next packet of any stream, or null at the end of the input.
    void add(const AVPacket* packet);
    /// Returns a reader that starts at the oldest buffered packet.
    std::unique_ptr<TrackReader> open_reader(AVMediaType type);

private:
    class Reader;

    const std::map<AVMediaType, std::vector<MediaTrack>> tracks_;
    std::optional<TrackClock> clock_;
    std::mutex mutex_;
    std::deque<ffmpeg::Packet> packets_;
    std::int64_t dropped_ = 0;
};

}  // namespace midview
