// Decodes a source's audio into samples, for playback and for transcoding.
#pragma once

#include <deque>
#include <span>

#include "media/read/tracks.hpp"

namespace midview {

/// Decodes one track's packets into samples of a chosen rate, format and channel count.
class SoundDecoder {
public:
    struct Format {
        int rate;
        int channels;  ///< The channels have FFmpeg's default layout for this count.
        AVSampleFormat samples;
    };

    SoundDecoder(const MediaTrack& track, Format format);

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

    SoundCursor(std::unique_ptr<TrackReader> reader, int rate);

    /// Fills `block` with interleaved samples from `time` on, and with silence where there is no sound. If `time` is
    /// near the end of the previous block, reading continues from that end, so a jittering clock makes no clicks.
    void read(double time, std::span<float> block);

private:
    void jump_to(std::int64_t position);
    bool decode_packet();
    std::int64_t decoded_end() const { return decoded_start_ + std::ssize(decoded_) / kChannels; }

    std::unique_ptr<TrackReader> reader_;
    int track_;
    int rate_;
    SoundDecoder decoder_;
    // Positions count samples of one channel from time 0.
    std::int64_t position_ = 0;
    std::int64_t decoded_start_ = 0;
    std::deque<float> decoded_;
};

}  // namespace midview
