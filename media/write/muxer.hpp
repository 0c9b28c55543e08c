// Writes a container file that can always be closed properly, even on a full disk.
#pragma once

#include <exception>
#include <map>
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
    /// Returns whether the container is the one that FFmpeg calls `name`.
    bool is(std::string_view name) const { return kind().name == name; }
    /// Returns whether the container can hold such an audio or subtitle stream without transcoding.
    bool accepts(const AVCodecParameters& parameters, AVRational time_base) const;

    AVStream& add_stream(const AVCodecParameters& parameters, AVRational time_base);
    AVStream& add_stream(const AVCodecContext& encoder);
    /// Adds labels to the metadata of the file, a stream or a chapter.
    void label(AVDictionary*& metadata, const std::map<std::string, std::string>& labels);
    /// Reserves disk space for something else that the header or the trailer will hold.
    void reserve(std::int64_t bytes) { reserved_bytes_ += bytes; }
    /// Writes the header. Call it after the last stream is added.
    void start();
    /// Writes a packet whose timestamps are in `time_base`, and leaves it empty. On a full disk it throws an Error, and
    /// the file can still be closed.
    void write(AVPacket& packet, const AVStream& stream, AVRational time_base);

    /// Closes the file under its name. An MP4 or QuickTime file gets its index first, so that it plays while it loads.
    void commit();
    /// Closes an unfinished file as quickly as possible, under another name.
    void close_as(const std::string& name);

private:
    void check(int status);
    void end();
    void put_index_first(bool wanted);
    void allow_reading_back();

    std::string path_;
    OutputFile file_;
    std::exception_ptr file_failure_;  ///< A write error waits here, since it cannot unwind through FFmpeg.
    ffmpeg::Owned<AVIOContext> io_;
    ffmpeg::Owned<AVIOContext> reading_io_;
    std::int64_t read_position_ = 0;
    std::int64_t read_end_ = 0;
    ffmpeg::Owned<AVFormatContext> format_;
    std::int64_t reserved_bytes_;
    bool ended_ = false;
};

}  // namespace midview
