// Puts a container's sound and subtitle packets on the clock of its frames, across the joins of concatenated streams.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "media/read/demuxer.hpp"

namespace midview {

/// Takes a container's packets in stored order, and returns those of audio and subtitles with their timestamps on the
/// frames' clock. Each recording of a concatenated stream is shifted so that its first picture follows the last picture
/// of the recording before it.
class TrackClock {
public:
    /// `origin` is the container's time, in seconds, that is 0 on the frames' clock.
    TrackClock(const Demuxer& input, int video_stream, double origin);

    /// Takes the next packet, or null at the end of the input.
    void add(const AVPacket* packet);
    /// Returns the next retimed packet, or null if later pictures must first show which recording it belongs to.
    ffmpeg::Packet take();

    /// Prepares for a seek in bytes, and returns the place of a picture that has been added and is no later than
    /// `time`.
    std::int64_t rewind_to(double time);
    /// Prepares for a seek in time, which loses track of the joins.
    void restart();

private:
    struct Recording {
        std::int64_t position = 0;  ///< The place of its first picture, in bytes.
        double start = 0;           ///< The container's time of that picture.
        double shift = 0;           ///< What is added to its times.
    };
    struct Stream {
        double tick = 0;
        AVMediaType type = AVMEDIA_TYPE_UNKNOWN;
        std::size_t recording = 0;
        std::int64_t position = 0;
        std::optional<double> time = {};  ///< The container's time of its last packet, if it is audio.
    };

    void add_picture(const AVPacket& packet);
    std::optional<std::size_t> recording_of(const Stream& stream, double time) const;

    bool may_be_joined_;
    int video_stream_;
    std::vector<Stream> streams_;
    std::vector<Recording> recordings_;
    std::deque<ffmpeg::Packet> waiting_;
    bool at_end_ = false;

    // These describe all pictures that were ever added, and so outlast a rewind.
    std::int64_t scanned_ = -1;  ///< The place of the furthest picture.
    std::optional<double> last_decoding_time_;
    double end_ = 0;                            ///< When the pictures end, on the frames' clock.
    std::map<double, std::int64_t> positions_;  ///< Places of pictures, about one a second, by the frames' clock.
};

}  // namespace midview
