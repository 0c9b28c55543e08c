// The packets of a file, a pipe or a stream URL. No call blocks for long once it is cancelled.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "media/formats/ffmpeg.hpp"
#include "media/read/input_file.hpp"

namespace midview {

class Demuxer {
public:
    /// "-" is standard input. Whenever `cancelled` says so, a call throws Interrupted. A picture that is out of
    /// bounds is refused.
    Demuxer(const std::string& input, std::function<bool()> cancelled, PictureBounds bounds = kBothEyes);
    Demuxer(const Demuxer&) = delete;
    Demuxer& operator=(const Demuxer&) = delete;

    /// Without a password.
    const std::string& name() const { return name_; }
    AVFormatContext& format() const { return *format_; }
    /// Whether it can be read only once, as it comes.
    bool live() const;

    /// Null at the end, or where a file can be read no further.
    ffmpeg::Packet read();
    /// After the end: whether the file held less than its header promised.
    bool ended_early() const;
    /// To a key frame at or before that time of the stream, or with -1 of the whole in microseconds. False on failure.
    bool seek(int stream, std::int64_t timestamp);

private:
    /// A pipe of our own, because FFmpeg's blocks in read() for as long as the writer is silent.
    struct Pipe {
        Pipe() = default;
        Pipe(const Pipe&) = delete;
        Pipe& operator=(const Pipe&) = delete;
        ~Pipe();
        int descriptor = -1;
    };

    void open_pipe(const std::string& input);
    int read_pipe(std::uint8_t* bytes, int capacity) const;
    bool open_streams(const std::string& input, std::int64_t most_pixels);
    bool check_declined_size() const;
    void start_waiting();
    bool must_give_up() const;
    [[noreturn]] void fail(int status) const;

    std::string name_;
    std::function<bool()> cancelled_;
    PictureBounds bounds_;
    bool remote_;
    std::chrono::steady_clock::time_point deadline_;
    Pipe pipe_;
    ffmpeg::Owned<AVIOContext> pipe_io_;
    ffmpeg::Owned<AVFormatContext> format_;
    int earlier_complaints_ = ffmpeg::demuxer_complaints();
    bool broke_off_ = false;
    double latest_time_ = 0;
};

/// The most pixels that FFmpeg may allocate for such a picture, with its padding.
std::int64_t most_decoded_pixels(PictureBounds bounds);

/// Reads packets, without decoding them, and only as far as it is asked.
class FrameIndex {
public:
    /// `first` is the timestamp of frame 0.
    FrameIndex(const std::string& input, std::function<bool()> cancelled, int stream, std::int64_t first);

    /// Of that frame, or one tick past the last. Empty if the packets lack timestamps.
    std::optional<std::int64_t> timestamp_of(std::int64_t frame);
    /// The last frame that starts at or before the timestamp.
    std::optional<std::int64_t> frame_at(std::int64_t timestamp);

private:
    bool scan_packet();

    Demuxer demuxer_;
    int stream_;
    std::vector<std::int64_t> timestamps_;  ///< Sorted.
    bool usable_ = true;
};

}  // namespace midview
