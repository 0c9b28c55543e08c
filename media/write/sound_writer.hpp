// Carries every audio track of a source into a container: untouched where it fits there, else encoded again.
#pragma once

#include "media/read/sound.hpp"
#include "media/write/muxer.hpp"

namespace midview {

class SoundWriter {
public:
    /// Adds the streams. `start` is the source's time at which the output begins.
    SoundWriter(std::unique_ptr<SoundReader> reader, Muxer& muxer, double start);
    ~SoundWriter();

    /// Times are the source's.
    void write_until(double time);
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
