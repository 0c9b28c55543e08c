// Writes a container file that can always be closed properly, even on a full disk.
#pragma once

#include <exception>

#include "media/write/muxer.hpp"
#include "media/write/output_file.hpp"

namespace midview {

/// On a full disk, write() throws an Error, and the file can still be closed.
class FileMuxer final : public Muxer {
public:
    FileMuxer(const std::string& path, const char* container);

    void reserve(std::int64_t bytes) override { reserved_bytes_ += bytes; }
    void start() override;

    /// Closes the file under its name. An MP4 or QuickTime file gets its index first, so that it plays while it loads.
    void commit();
    /// Closes an unfinished file as quickly as possible, under another name.
    void close_as(const std::string& name);

private:
    int send(AVPacket& packet) override;
    void check(int status) override;
    void end();
    void put_index_first(bool wanted);
    void allow_reading_back();

    OutputFile file_;
    std::exception_ptr file_failure_;  ///< A write error waits here, since it cannot unwind through FFmpeg.
    ffmpeg::Owned<AVIOContext> io_;
    ffmpeg::Owned<AVIOContext> reading_io_;
    std::int64_t read_position_ = 0;
    std::int64_t read_end_ = 0;
    std::int64_t reserved_bytes_;
    bool ended_ = false;
};

}  // namespace midview
