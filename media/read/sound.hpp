// A source's audio, timed on the clock of its frames: as encoded packets for export, and as samples for playback.
#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "media/formats/ffmpeg.hpp"

namespace midview {

struct SoundTrack {
    std::shared_ptr<const AVCodecParameters> parameters;
    AVRational time_base;
    int disposition;
    std::map<std::string, std::string> labels;  ///< The track's language and title.
    int stream;                                 ///< The stream's index in the container.
};

std::vector<SoundTrack> sound_tracks(const AVFormatContext& format);

/// Reads the encoded packets of all audio tracks, in stored order.
class SoundReader {
public:
    explicit SoundReader(std::vector<SoundTrack> tracks) : tracks_(std::move(tracks)) {}
    virtual ~SoundReader() = default;

    const std::vector<SoundTrack>& tracks() const { return tracks_; }

    /// Returns the next packet. Its stream index is its place in tracks(), and its timestamps count from the first
    /// picture. Returns null at the end, or while a live source has no more packets.
    virtual ffmpeg::Packet read() = 0;
    /// Seeks to `seconds` or somewhat earlier. A live source ignores the call.
    virtual void seek(double seconds) = 0;

    double time_of(const AVPacket& packet) const {
        return double(packet.pts) * av_q2d(tracks_[packet.stream_index].time_base);
    }

private:
    std::vector<SoundTrack> tracks_;
};

/// Opens the file a second time for its audio, so that sound never waits for pictures. `origin` is the time of the
/// first picture in the container, in seconds.
std::unique_ptr<SoundReader> open_file_sound(const std::string& input, double origin, const std::stop_token& cancel);

/// Buffers the recent audio packets of a source that can be read only once. The reading thread adds packets, and
/// readers on other threads take them.
class LiveSound : public std::enable_shared_from_this<LiveSound> {
public:
    explicit LiveSound(std::vector<SoundTrack> tracks) : tracks_(std::move(tracks)) {}

    /// Adds a packet, or drops it if it is not audio. `origin` is the container's time that is 0 on the frames' clock.
    void add(ffmpeg::Packet packet, double origin);
    /// Returns a reader that starts at the oldest buffered packet.
    std::unique_ptr<SoundReader> open_reader();

private:
    class Reader;

    const std::vector<SoundTrack> tracks_;
    std::mutex mutex_;
    std::deque<ffmpeg::Packet> packets_;
    std::int64_t dropped_ = 0;
};

/// Decodes one track's packets into samples of a chosen rate, format and channel count.
class SoundDecoder {
public:
    struct Format {
        int rate;
        int channels;  ///< The channels have FFmpeg's default layout for this count.
        AVSampleFormat samples;
    };

    SoundDecoder(const SoundTrack& track, Format format);

    /// Passes each decoded block to `take` with its start time in seconds. A damaged packet gives no blocks.
    void decode(const AVPacket& packet, const std::function<void(const AVFrame& samples, double time)>& take);
    /// Discards the decoder's and the resampler's state, as a seek requires.
    void flush();

    /// Returns a frame in the output format, with no sample buffers allocated yet.
    ffmpeg::Frame new_frame() const;

private:
    Format format_;
    ffmpeg::Owned<AVCodecContext> codec_;
    ffmpeg::Owned<SwrContext> resampler_;
};

/// Reads the default audio track as stereo samples that follow a playback clock through its pauses and jumps.
class SoundCursor {
public:
    static constexpr int kChannels = 2;

    SoundCursor(std::unique_ptr<SoundReader> reader, int rate);

    /// Fills `block` with interleaved samples from `time` on, and with silence where there is no sound. If `time` is
    /// near the end of the previous block, reading continues from that end, so a jittering clock makes no clicks.
    void read(double time, std::span<float> block);

private:
    void jump_to(std::int64_t position);
    bool decode_packet();
    std::int64_t decoded_end() const { return decoded_start_ + std::ssize(decoded_) / kChannels; }

    std::unique_ptr<SoundReader> reader_;
    int track_;
    int rate_;
    SoundDecoder decoder_;
    // Positions count samples of one channel from time 0.
    std::int64_t position_ = 0;
    std::int64_t decoded_start_ = 0;
    std::deque<float> decoded_;
};

}  // namespace midview
