// Encodes an audio or subtitle track anew, for a container that cannot hold it as it is.
#pragma once

#include "media/read/tracks.hpp"
#include "media/write/muxer.hpp"

namespace midview {

/// A transcoder adds its stream to the muxer when it is opened, and writes its packets there.
class Transcoder {
public:
    virtual ~Transcoder() = default;

    virtual AVStream& stream() const = 0;
    /// Takes a packet of the source's track, with timestamps on the output's clock.
    virtual void write(AVPacket& packet) = 0;
    virtual void finish() {}
};

/// Encodes as AAC, or as Opus for WebM.
std::unique_ptr<Transcoder> open_audio_transcoder(const MediaTrack& track, Muxer& muxer);
/// Encodes as the container's usual text format. Returns null if it has none, or if the subtitles are bitmaps.
std::unique_ptr<Transcoder> open_subtitle_transcoder(const MediaTrack& track, Muxer& muxer);

}  // namespace midview
