// Copies a source's audio or subtitle tracks into a container, and transcodes those that the container cannot hold.
#pragma once

#include <cmath>

#include "media/write/transcoders.hpp"

namespace midview {

class TrackWriter {
public:
    /// Adds a stream for each track to `muxer`, or warns that the track is left out. The output begins at `start`. All
    /// times are the source's, in seconds.
    TrackWriter(std::unique_ptr<TrackReader> reader, Muxer& muxer, double start);

    /// Makes the source's `time` fall on `output_time`, in seconds from the output's start. If it does not already, as
    /// after a pause or a seek, the tracks go on from there.
    void align(double time, double output_time);
    /// Writes the packets that start before `time`.
    void write_until(double time);
    /// Writes the remaining packets that start before `end`, and flushes the transcoders.
    void finish(double end);

private:
    struct Output {
        AVStream* stream = nullptr;  ///< It is null if the track is left out.
        std::unique_ptr<Transcoder> transcoder = {};
        std::int64_t last_timestamp = INT64_MIN;
        std::optional<int> adts_format = {};  ///< That of the first packet which was copied.
        bool warned_of_format = false;
    };

    Output open(const MediaTrack& track);
    void write_packets(double until, double end);
    bool place(AVPacket& packet, double end) const;
    bool keeps_format(const AVPacket& packet, Output& output) const;

    std::unique_ptr<TrackReader> reader_;
    Muxer& muxer_;
    double start_;
    double aligned_at_ = -HUGE_VAL;  ///< Packets before this time are left out.
    std::vector<Output> outputs_;
    ffmpeg::Packet next_;
};

}  // namespace midview
