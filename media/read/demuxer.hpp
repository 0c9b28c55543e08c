// Reads the packets of a file, a pipe or a stream URL, and indexes the frames of a video file.
#pragma once

#include <chrono>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "media/formats/ffmpeg.hpp"
#include "media/read/descriptor.hpp"
#include "media/read/input_file.hpp"

namespace midview {

/// Returns whether a step of that many seconds between two pictures of an input that may_be_joined() is a join. The
/// frames' clock closes a join, and keeps a shorter gap.
inline bool is_join(double step, double picture_duration) {
    constexpr double kLongestGap = 10;
    return step <= 0 || step > picture_duration + kLongestGap;
}

class Demuxer {
public:
    /// Opens `input`, where "-" is standard input. Once `cancelled` returns true, a blocked call soon throws
    /// Interrupted. A picture larger than `bounds` is refused with an Error.
    Demuxer(const std::string& input, std::function<bool()> cancelled, PictureBounds bounds = kBothEyes);
    Demuxer(const Demuxer&) = delete;
    Demuxer& operator=(const Demuxer&) = delete;

    /// Returns the input's name for messages, without any password.
    const std::string& name() const { return name_; }
    AVFormatContext& format() const { return *format_; }
    /// Returns whether FFmpeg's demuxer has this name, such as "mov" for MP4.
    bool has_format(const char* name) const;
    /// Returns whether the input is a pipe or a stream that cannot seek.
    bool live() const;
    /// Returns whether the input is a recording from a web server, which sends it as fast as it is read.
    bool is_download() const;
    /// Returns whether files of this container, such as MPEG-TS, may be joined end to end, so that timestamps may jump.
    bool may_be_joined() const { return format_->iformat->flags & AVFMT_TS_DISCONT; }

    /// Returns the next packet, or null at the end or where a damaged file can be read no further.
    ffmpeg::Packet read();
    /// Lets two readers take one of these streams each from an input that can be read only once.
    void share(int first_stream, int second_stream);
    /// Returns the next packet as read() does, but leaves those of the other shared stream to its own reader.
    ffmpeg::Packet read_for(int stream);

    /// Returns whether the file held less than its header or its index stated. It is valid once read() has returned
    /// null.
    bool ended_early(int stream) const;
    /// Returns by how much the packets so far fall short of the duration that the file states, or 0 if it states none.
    double missing_seconds() const;
    /// FFmpeg skips what it cannot parse, and only logs an error. These count those errors, for the header and for the
    /// packets.
    int header_errors() const { return header_errors_; }
    int packet_errors() const { return packet_errors_; }
    /// Seeks to a key frame at or before `timestamp`, which is in the stream's time base, or in microseconds if
    /// `stream` is -1. Returns false on failure.
    bool seek(int stream, std::int64_t timestamp);
    /// Returns whether the file is an MPEG stream. Its timestamps may recur, so only seek_to_byte() is dependable.
    bool seeks_by_bytes() const;
    bool seek_to_byte(std::int64_t position);

private:
    void open_pipe(const std::string& input);
    int read_pipe(std::uint8_t* bytes, int capacity) const;
    bool open_streams(const std::string& input, std::int64_t max_pixels);
    bool check_rejected_size() const;
    bool states_duration() const;
    bool is_http() const;
    bool is_end(int status) const;
    void reset_deadline();
    bool should_abort() const;
    [[noreturn]] void fail(int status) const;

    std::string name_;
    std::function<bool()> cancelled_;
    PictureBounds bounds_;
    bool remote_;
    std::chrono::steady_clock::time_point deadline_;
    FileDescriptor pipe_;  ///< FFmpeg's pipe protocol is not used, because its read() cannot be cancelled.
    ffmpeg::Owned<AVIOContext> pipe_io_;
    ffmpeg::Owned<AVFormatContext> format_;
    std::map<int, std::deque<ffmpeg::Packet>> shared_;  ///< The waiting packets of each shared stream.
    int header_errors_ = 0;
    int packet_errors_ = 0;
    bool read_failed_ = false;
    std::map<int, std::int64_t> ends_;  ///< The time at which each stream's packets so far end, in its time base.
};

/// Returns the most pixels, padding included, that FFmpeg may allocate for a picture within `bounds`.
std::int64_t max_decoded_pixels(PictureBounds bounds);

/// Maps between frame numbers and timestamps, so that a number means the same frame after any seek, even at a variable
/// frame rate. It scans packets without decoding them, and only as far as each query needs.
class FrameIndex {
public:
    /// `first` is the timestamp of frame 0.
    FrameIndex(const std::string& input, std::function<bool()> cancelled, int stream, std::int64_t first);

    /// Returns the frame's timestamp, or one tick past the last if the video is shorter. Returns nothing if the packets
    /// lack usable timestamps.
    std::optional<std::int64_t> timestamp_of(std::int64_t frame);
    /// Returns the last frame that starts at or before `timestamp`, or nothing if the timestamps are unusable.
    std::optional<std::int64_t> frame_at(std::int64_t timestamp);
    /// Moves another demuxer of the file to a key frame at or before a timestamp that has been scanned. Returns false
    /// on failure.
    bool seek(Demuxer& demuxer, std::int64_t timestamp) const;

private:
    bool scan_packet();

    Demuxer demuxer_;
    int stream_;
    std::vector<std::int64_t> timestamps_;                ///< The timestamps are in ascending order.
    std::map<std::int64_t, std::int64_t> key_positions_;  ///< The key frames' places in bytes, by timestamp.
    std::int64_t last_decoding_time_ = AV_NOPTS_VALUE;
    bool usable_ = true;
};

}  // namespace midview
