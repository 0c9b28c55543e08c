// A container file that can always be closed properly, even on a full disk.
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
    /// Whether the container takes such a stream as it is.
    bool accepts(const AVCodecParameters& parameters) const;

    AVStream& add_stream(const AVCodecParameters& parameters, AVRational time_base);
    AVStream& add_stream(const AVCodecContext& encoder);
    /// After the last stream is added.
    void start();
    /// Takes the packet's contents. On a full disk it throws, and the file can still be closed.
    void write(AVPacket& packet, const AVStream& stream, AVRational time_base);

    void commit();
    /// Returns the name.
    std::string keep_as_partial();

private:
    void check(int status);
    void end();

    std::string path_;
    OutputFile file_;
    std::exception_ptr file_failure_;  ///< Cannot be thrown through FFmpeg.
    ffmpeg::Owned<AVIOContext> io_;
    ffmpeg::Owned<AVFormatContext> format_;
    std::int64_t promised_bytes_;
    bool ended_ = false;
};

}  // namespace midview
