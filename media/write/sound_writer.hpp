// Copies every audio track of a source into a container, and transcodes those that the container cannot hold.
#pragma once

#include "media/read/sound.hpp"
#include "media/write/muxer.hpp"

namespace midview {

class SoundWriter {
public:
    /// Adds a stream for each track to `muxer`. The output begins at `start`. All times are the source's, in seconds.
    SoundWriter(std::unique_ptr<SoundReader> reader, Muxer& muxer, double start);
    ~SoundWriter();

    /// Writes the packets that start before `time`.
    void write_until(double time);
    /// Writes the remaining packets that start before `end`, and flushes the transcoders.
    void finish(double end);

private:
    class Transcoder;
    struct Track {
        AVStream* stream = nullptr;
        std::unique_ptr<Transcoder> transcoder;
        std::int64_t last_timestamp = INT64_MIN;
    };

    void write_packets(double until, double end);
    void write(AVPacket& packet);

    std::unique_ptr<SoundReader> reader_;
    Muxer& muxer_;
    double start_;
    std::vector<Track> tracks_;
    ffmpeg::Packet next_;
};

}  // namespace midview
