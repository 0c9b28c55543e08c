#include "media/write/muxer.hpp"

extern "C" {
#include <libavutil/opt.h>
}

#include <algorithm>
#include <cstdio>

#include "core/error.hpp"

namespace midview {
namespace {

// An MP4 is unplayable without the index at its end, so disk space for the index is reserved before each packet.
constexpr std::int64_t kHeaderAndTrailerBytes = 8192;
constexpr std::int64_t kIndexBytesPerPacket = 64;

/// FFmpeg writes any other codec into MPEG-TS as private data, which no player decodes.
constexpr AVCodecID kTransportStreamCodecs[] = {AV_CODEC_ID_AAC,   AV_CODEC_ID_AAC_LATM,     AV_CODEC_ID_MP2,
                                                AV_CODEC_ID_MP3,   AV_CODEC_ID_AC3,          AV_CODEC_ID_EAC3,
                                                AV_CODEC_ID_DTS,   AV_CODEC_ID_TRUEHD,       AV_CODEC_ID_OPUS,
                                                AV_CODEC_ID_S302M, AV_CODEC_ID_DVB_SUBTITLE, AV_CODEC_ID_DVB_TELETEXT};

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
    allow_reading_back();
    put_index_first(true);
}

void Muxer::put_index_first(bool wanted) {
    if (!is("mp4") && !is("mov")) return;
    ffmpeg::check(av_opt_set(format_->priv_data, "movflags", wanted ? "+faststart" : "-faststart", 0),
                  "place an index");
}

/// Lets FFmpeg read the packets back, which it does to make room for the index. The reader stops at the size that the
/// file has when it is opened, because FFmpeg would otherwise copy the reserved space too.
void Muxer::allow_reading_back() {
    const auto read = [](void* self, std::uint8_t* bytes, int capacity) {
        Muxer& muxer = *static_cast<Muxer*>(self);
        const auto wanted = std::clamp<std::int64_t>(muxer.read_end_ - muxer.read_position_, 0, capacity);
        const std::int64_t count = muxer.file_.read(muxer.read_position_, {bytes, std::size_t(wanted)});
        if (count < 0) {
            // FFmpeg takes a failed read for the end of the file, and would report nothing.
            muxer.file_failure_ = std::make_exception_ptr(Error("cannot read back {}", muxer.path_));
        }
        if (count <= 0) return AVERROR_EOF;
        muxer.read_position_ += count;
        return int(count);
    };
    reading_io_ = ffmpeg::make_io(this, read, nullptr, nullptr);
    format_->opaque = this;
    format_->io_open = [](AVFormatContext* format, AVIOContext** io, const char*, int, AVDictionary**) {
        Muxer& muxer = *static_cast<Muxer*>(format->opaque);
        muxer.read_end_ = muxer.file_.size();
        *io = muxer.reading_io_.get();
        return 0;
    };
    format_->io_close2 = [](AVFormatContext*, AVIOContext*) { return 0; };
}

/// Writes a trial header, because avformat_query_codec() knows neither WebM's codec list nor which codecs are only
/// experimental in MP4.
bool Muxer::accepts(const AVCodecParameters& parameters, AVRational time_base) const {
    if (is("mpegts") && std::ranges::count(kTransportStreamCodecs, parameters.codec_id) == 0) return false;
    const auto discard = [](void*, ffmpeg::WrittenBytes, int count) { return count; };
    const auto seek = [](void*, std::int64_t position, int) { return position; };
    const ffmpeg::Owned<AVIOContext> nowhere = ffmpeg::make_io(nullptr, nullptr, discard, seek);
    const ffmpeg::Owned<AVFormatContext> trial = new_container(kind().name);
    trial->pb = nowhere.get();
    new_stream(*trial, parameters, time_base);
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

void Muxer::label(AVDictionary*& metadata, const std::map<std::string, std::string>& labels) {
    for (const auto& [key, value] : labels) {
        ffmpeg::check(av_dict_set(&metadata, key.c_str(), value.c_str(), 0), "label a video");
        reserve(2 * std::ssize(value) + kIndexBytesPerPacket);  // QuickTime stores some labels twice.
    }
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

void Muxer::close_as(const std::string& name) {
    put_index_first(false);
    try {
        end();
    } catch (const Error&) {
        // MPEG-TS can fail here, because its overhead is not reserved, but it plays without a trailer.
        if (!is("mpegts")) throw;
    }
    file_.close_as(name);
}

void Muxer::end() {
    if (!std::exchange(ended_, true)) check(av_write_trailer(format_.get()));
}

void Muxer::check(int status) {
    if (file_failure_) std::rethrow_exception(file_failure_);
    if (status < 0) throw Error("cannot write {}: {}", path_, ffmpeg::error_text(status));
}

}  // namespace midview
