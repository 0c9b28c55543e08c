// Writes a container file that can always be closed properly, even on a full disk.
#pragma once

#include <exception>
#include <string>

#include "media/formats/ffmpeg.hpp"
#include "media/write/output_file.hpp"

namespace midview {

class Muxer {
public:
    /// `format` is FFmpeg's name for the container.
    Muxer(const std::string& path, const char* format);

    AVFormatContext& format() const { return *format_; }
    const AVOutputFormat& kind() const { return *format_->oformat; }
    /// Returns whether the container can hold such an audio stream without transcoding.
    bool accepts(const AVCodecParameters& parameters) const;

    AVStream& add_stream(const AVCodecParameters& parameters, AVRational time_base);
    AVStream& add_stream(const AVCodecContext& encoder);
    /// Writes the header. Call it after the last stream is added.
    void start();
    /// Writes a packet whose timestamps are in `time_base`, and leaves it empty. On a full disk it throws an Error, and
    /// the file can still be closed.
    void write(AVPacket& packet, const AVStream& stream, AVRational time_base);

    void commit();
    /// Closes the file as NAME.partial.EXT and returns that name.
    std::string keep_as_partial();

private:
    void check(int status);
    void end();

    std::string path_;
    OutputFile file_;
    std::exception_ptr file_failure_;  ///< A write error waits here, since it cannot unwind through FFmpeg.
    ffmpeg::Owned<AVIOContext> io_;
    ffmpeg::Owned<AVFormatContext> format_;
    std::int64_t reserved_bytes_;
    bool ended_ = false;
};

}  // namespace midview
