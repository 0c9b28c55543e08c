#include "media/write/muxer.hpp"

#include <cstdio>

#include "core/error.hpp"

namespace midview {
namespace {

// An MP4 is unplayable without the index at its end, so disk space for the index is reserved before each packet.
constexpr std::int64_t kHeaderAndTrailerBytes = 8192;
constexpr std::int64_t kIndexBytesPerPacket = 64;

ffmpeg::Owned<AVFormatContext> new_container(const char* name) {
    AVFormatContext* format = nullptr;
    ffmpeg::check(avformat_alloc_output_context2(&format, nullptr, name, nullptr), "make a container");
    return ffmpeg::own(format);
}

AVStream& new_stream(AVFormatContext& format, const AVCodecParameters& parameters, AVRational time_base) {
    AVStream* stream = avformat_new_stream(&format, nullptr);
    if (!stream) throw std::bad_alloc();
    ffmpeg::check(avcodec_parameters_copy(stream->codecpar, &parameters), "describe a stream");
    stream->codecpar->codec_tag = 0;  // The muxer chooses the tag that its container uses.
    stream->time_base = time_base;
    return *stream;
}

}  // namespace

Muxer::Muxer(const std::string& path, const char* format)
    : path_(path), file_(path), format_(new_container(format)), reserved_bytes_(kHeaderAndTrailerBytes) {
    const auto write = [](void* self, ffmpeg::WrittenBytes bytes, int count) {
        Muxer& muxer = *static_cast<Muxer*>(self);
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
        OutputFile& file = static_cast<Muxer*>(self)->file_;
        if (whence != SEEK_SET) return whence == AVSEEK_SIZE ? file.size() : AVERROR(EINVAL);
        file.seek(position);
        return position;
    };
    io_ = ffmpeg::make_io(this, nullptr, write, seek);
    format_->pb = io_.get();
}

/// Writes a trial header, because avformat_query_codec() knows neither WebM's codec list nor which codecs are only
/// experimental in MP4.
bool Muxer::accepts(const AVCodecParameters& parameters) const {
    const auto discard = [](void*, ffmpeg::WrittenBytes, int count) { return count; };
    const auto seek = [](void*, std::int64_t position, int) { return position; };
    const ffmpeg::Owned<AVIOContext> nowhere = ffmpeg::make_io(nullptr, nullptr, discard, seek);
    const ffmpeg::Owned<AVFormatContext> trial = new_container(kind().name);
    trial->pb = nowhere.get();
    new_stream(*trial, parameters, {1, parameters.sample_rate});
    return avformat_write_header(trial.get(), nullptr) >= 0;
}

AVStream& Muxer::add_stream(const AVCodecParameters& parameters, AVRational time_base) {
    reserved_bytes_ += parameters.extradata_size + kHeaderAndTrailerBytes / 4;
    return new_stream(*format_, parameters, time_base);
}

AVStream& Muxer::add_stream(const AVCodecContext& encoder) {
    const auto parameters = ffmpeg::own(avcodec_parameters_alloc());
    ffmpeg::check(avcodec_parameters_from_context(parameters.get(), &encoder), "describe a stream");
    return add_stream(*parameters, encoder.time_base);
}

void Muxer::start() {
    file_.reserve(reserved_bytes_);
    check(avformat_write_header(format_.get(), nullptr));
}

void Muxer::write(AVPacket& packet, const AVStream& stream, AVRational time_base) {
    file_.reserve(reserved_bytes_ += packet.size + kIndexBytesPerPacket);
    packet.stream_index = stream.index;
    packet.pos = -1;
    av_packet_rescale_ts(&packet, time_base, stream.time_base);
    check(av_interleaved_write_frame(format_.get(), &packet));
}

void Muxer::commit() {
    end();
    file_.commit();
}

std::string Muxer::keep_as_partial() {
    try {
        end();
    } catch (const Error&) {
        // MPEG-TS can fail here, because its overhead is not reserved, but it plays without a trailer.
        if (std::string_view(kind().name) != "mpegts") throw;
    }
    return file_.keep_as_partial();
}

void Muxer::end() {
    if (!std::exchange(ended_, true)) check(av_write_trailer(format_.get()));
}

void Muxer::check(int status) {
    if (file_failure_) std::rethrow_exception(file_failure_);
    if (status < 0) throw Error("cannot write {}: {}", path_, ffmpeg::error_text(status));
}

}  // namespace midview
