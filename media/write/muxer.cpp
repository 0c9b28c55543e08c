#include "media/write/muxer.hpp"

extern "C" {
#include <libavutil/opt.h>
}

#include <algorithm>

namespace midview {
namespace {

/// These bound what a header or an index needs to describe a stream and a label.
constexpr std::int64_t kBytesPerStream = 2048;
constexpr std::int64_t kBytesPerLabel = 64;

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

Muxer::Muxer(std::string name, const char* container) : name_(std::move(name)), format_(new_container(container)) {}

void Muxer::set_option(const char* key, const std::string& value) {
    ffmpeg::check(av_opt_set(format_->priv_data, key, value.c_str(), 0), "set up a container");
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
    reserve(parameters.extradata_size + kBytesPerStream);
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
        reserve(2 * std::ssize(value) + kBytesPerLabel);  // QuickTime stores some labels twice.
    }
}

void Muxer::start() {
    check(avformat_write_header(format_.get(), nullptr));
}

void Muxer::write(AVPacket& packet, const AVStream& stream, AVRational time_base) {
    packet.stream_index = stream.index;
    packet.pos = -1;
    av_packet_rescale_ts(&packet, time_base, stream.time_base);
    check(send(packet));
}

void Muxer::check(int status) {
    if (status < 0) throw Error("cannot write {}: {}", name_, ffmpeg::error_text(status));
}

}  // namespace midview
