// A container that is being written. FileMuxer puts it into a file, and live/live_muxer.hpp sends it elsewhere.
#pragma once

#include <map>
#include <string>

#include "core/error.hpp"
#include "media/formats/ffmpeg.hpp"

namespace midview {

class Muxer {
public:
    virtual ~Muxer() = default;

    AVFormatContext& format() const { return *format_; }
    const AVOutputFormat& kind() const { return *format_->oformat; }
    /// Returns whether the container is the one that FFmpeg calls `name`.
    bool is(std::string_view name) const { return kind().name == name; }
    /// Returns whether the container can hold such an audio or subtitle stream without transcoding.
    virtual bool accepts(const AVCodecParameters& parameters, AVRational time_base) const;

    /// Sets one of the options that FFmpeg has for this kind of container.
    void set_option(const char* key, const std::string& value);
    AVStream& add_stream(const AVCodecParameters& parameters, AVRational time_base);
    AVStream& add_stream(const AVCodecContext& encoder);
    /// Adds labels to the metadata of the file, a stream or a chapter.
    void label(AVDictionary*& metadata, const std::map<std::string, std::string>& labels);
    /// Reserves disk space, if the container goes to a disk, for something that the header or the trailer will hold.
    virtual void reserve(std::int64_t /*bytes*/) {}
    /// Writes the header. Call it after the last stream is added.
    virtual void start();
    /// Writes a packet whose timestamps are in `time_base`, and leaves it empty.
    void write(AVPacket& packet, const AVStream& stream, AVRational time_base);

protected:
    /// `name` is for messages, and `container` is FFmpeg's name for the format.
    Muxer(std::string name, const char* container);

    const std::string& name() const { return name_; }
    /// Passes a packet to FFmpeg, and returns FFmpeg's status.
    virtual int send(AVPacket& packet) = 0;
    /// Throws an Error if the status is that of a failure.
    virtual void check(int status);

private:
    std::string name_;
    ffmpeg::Owned<AVFormatContext> format_;
};

}  // namespace midview
