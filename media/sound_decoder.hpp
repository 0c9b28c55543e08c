// One audio track's packets to samples of a chosen rate, format and number of channels.
#pragma once

#include "media/sound_reader.hpp"

namespace midview {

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

}  // namespace midview
