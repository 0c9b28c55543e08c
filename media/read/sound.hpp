// The audio tracks of a source, still encoded, on the clock of its frames.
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
    std::map<std::string, std::string> labels;  ///< Language and title.
    int stream;                                 ///< In the container.
};

std::vector<SoundTrack> sound_tracks(const AVFormatContext& format);

class SoundReader {
public:
    explicit SoundReader(std::vector<SoundTrack> tracks) : tracks_(std::move(tracks)) {}
    virtual ~SoundReader() = default;

    const std::vector<SoundTrack>& tracks() const { return tracks_; }

    /// The next packet, whose stream index is its track and whose timestamps count from the first picture. Null at the
    /// end, or while a live source has no more.
    virtual ffmpeg::Packet read() = 0;
    /// To that time or somewhat before. A live source ignores it.
    virtual void seek(double seconds) = 0;

    double time_of(const AVPacket& packet) const {
        return double(packet.pts) * av_q2d(tracks_[packet.stream_index].time_base);
    }

private:
    std::vector<SoundTrack> tracks_;
};

/// Reads the file a second time, so that sound never waits for pictures. `origin` is the first picture's time in it.
std::unique_ptr<SoundReader> open_file_sound(const std::string& input, double origin, const std::stop_token& cancel);

/// The recent sound of a source that can be read only once. The thread that reads the pictures feeds it.
class LiveSound : public std::enable_shared_from_this<LiveSound> {
public:
    explicit LiveSound(std::vector<SoundTrack> tracks) : tracks_(std::move(tracks)) {}

    /// Takes a packet of any stream. `origin` is the container's time that is 0 on the frames' clock.
    void add(ffmpeg::Packet packet, double origin);
    /// Each reader starts with the oldest packet that is still kept.
    std::unique_ptr<SoundReader> open_reader();

private:
    class Reader;

    const std::vector<SoundTrack> tracks_;
    std::mutex mutex_;
    std::deque<ffmpeg::Packet> packets_;
    std::int64_t dropped_ = 0;
};

class SoundDecoder {
public:
    struct Format {
        int rate;
        int channels;  ///< In FFmpeg's usual layout for that number.
        AVSampleFormat samples;
    };

    SoundDecoder(const SoundTrack& track, Format format);

    /// Hands on the samples, each block with its start in seconds. A damaged packet gives none.
    void decode(const AVPacket& packet, const std::function<void(const AVFrame& samples, double time)>& take);
    /// Forgets everything, for a seek.
    void flush();

    /// Without its buffers.
    ffmpeg::Frame new_frame() const;

private:
    Format format_;
    ffmpeg::Owned<AVCodecContext> codec_;
    ffmpeg::Owned<SwrContext> resampler_;
};

class SoundCursor {
public:
    static constexpr int kChannels = 2;

    SoundCursor(std::unique_ptr<SoundReader> reader, int rate);

    /// Fills the block with interleaved samples from that time on, and with silence where there is no sound. While the
    /// time stays near the end of the last block it goes on from there, so that a jittering clock makes no clicks.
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
