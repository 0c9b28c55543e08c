#include "media/write/file_muxer.hpp"

#include <algorithm>
#include <cstdio>

namespace midview {
namespace {

// An MP4 is unplayable without the index at its end, so disk space for the index is reserved before each packet.
constexpr std::int64_t kHeaderAndTrailerBytes = 8192;
constexpr std::int64_t kIndexBytesPerPacket = 64;

}  // namespace

FileMuxer::FileMuxer(const std::string& path, const char* container)
    : Muxer(path, container), file_(path), reserved_bytes_(kHeaderAndTrailerBytes) {
    const auto write = [](void* self, ffmpeg::WrittenBytes bytes, int count) {
        FileMuxer& muxer = *static_cast<FileMuxer*>(self);
        try {
            muxer.file_.write({reinterpret_cast<const char*>(bytes), std::size_t(count)});
            return count;
        } catch (const Error&) {
            muxer.file_failure_ = std::current_exception();
            return AVERROR(EIO);
        }
    };
    // FFmpeg turns a relative seek into an absolute one itself.
    const auto seek = [](void* self, std::int64_t position, int whence) -> std::int64_t {
        OutputFile& file = static_cast<FileMuxer*>(self)->file_;
        if (whence != SEEK_SET) return whence == AVSEEK_SIZE ? file.size() : AVERROR(EINVAL);
        file.seek(position);
        return position;
    };
    io_ = ffmpeg::make_io(this, nullptr, write, seek);
    format().pb = io_.get();
    allow_reading_back();
    put_index_first(true);
}

void FileMuxer::put_index_first(bool wanted) {
    if (is("mp4") || is("mov")) set_option("movflags", wanted ? "+faststart" : "-faststart");
}

/// Lets FFmpeg read the packets back, which it does to make room for the index. The reader stops at the size that the
/// file has when it is opened, because FFmpeg would otherwise copy the reserved space too.
void FileMuxer::allow_reading_back() {
    const auto read = [](void* self, std::uint8_t* bytes, int capacity) {
        FileMuxer& muxer = *static_cast<FileMuxer*>(self);
        const auto wanted = std::clamp<std::int64_t>(muxer.read_end_ - muxer.read_position_, 0, capacity);
        const std::int64_t count = muxer.file_.read(muxer.read_position_, {bytes, std::size_t(wanted)});
        if (count < 0) {
            // FFmpeg takes a failed read for the end of the file, and would report nothing.
            muxer.file_failure_ = std::make_exception_ptr(Error("cannot read back {}", muxer.name()));
        }
        if (count <= 0) return AVERROR_EOF;
        muxer.read_position_ += count;
        return int(count);
    };
    reading_io_ = ffmpeg::make_io(this, read, nullptr, nullptr);
    format().opaque = this;
    format().io_open = [](AVFormatContext* format, AVIOContext** io, const char*, int, AVDictionary**) {
        FileMuxer& muxer = *static_cast<FileMuxer*>(format->opaque);
        muxer.read_end_ = muxer.file_.size();
        *io = muxer.reading_io_.get();
        return 0;
    };
    format().io_close2 = [](AVFormatContext*, AVIOContext*) { return 0; };
}

void FileMuxer::start() {
    file_.reserve(reserved_bytes_);
    Muxer::start();
}

int FileMuxer::send(AVPacket& packet) {
    file_.reserve(reserved_bytes_ += packet.size + kIndexBytesPerPacket);
    return av_interleaved_write_frame(&format(), &packet);
}

void FileMuxer::commit() {
    end();
    file_.commit();
}

void FileMuxer::close_as(const std::string& name) {
    put_index_first(false);
    try {
        end();
    } catch (const Error&) {
        // MPEG-TS can fail here, because its overhead is not reserved, but it plays without a trailer.
        if (!is("mpegts")) throw;
    }
    file_.close_as(name);
}

void FileMuxer::end() {
    if (!std::exchange(ended_, true)) check(av_write_trailer(&format()));
}

void FileMuxer::check(int status) {
    if (file_failure_) std::rethrow_exception(file_failure_);
    Muxer::check(status);
}

}  // namespace midview
