#include "media/write/partial_film.hpp"

#include "media/formats/ffmpeg.hpp"

extern "C" {
#include <libavcodec/bsf.h>
#include <libavutil/crc.h>
}

#include "core/interrupt.hpp"
#include "media/read/demuxer.hpp"
#include "media/read/source.hpp"
#include "media/write/muxer.hpp"

namespace midview {
namespace {

// The fingerprint is stored as the name of the video's encoder, of which MP4 keeps 31 letters. MPEG-TS has no such
// name, so there it is the service's provider.
constexpr const char* kEncoderKey = "encoder";
constexpr const char* kProviderKey = "service_provider";

/// Encoders hold back no more pictures than this to reorder them.
constexpr int kMaxReordering = 16;
/// An encoder that is flushed before it has seen this many pictures may time their decoding in another way.
constexpr int kFewestPictures = 4;

/// Returns a checksum of the encoder's name and its parameter sets, which the pictures of one stream must share.
std::string fingerprint_of(const AVCodecContext& encoder) {
    std::string bytes = encoder.codec->name;
    bytes.append(encoder.extradata, encoder.extradata + encoder.extradata_size);
    const auto* data = reinterpret_cast<const std::uint8_t*>(bytes.data());
    return fmt::format(" {:04x}", av_crc(av_crc_get_table(AV_CRC_16_ANSI), 0, data, bytes.size()));
}

/// Reads the video stream, which a Sink writes first.
class FilmReader {
public:
    explicit FilmReader(const std::string& path)
        : demuxer_(path, interrupted, {.side = 2 * kMaxEyeSide, .both_eyes = true}) {
        if (format().nb_streams == 0) throw Error("cannot read {}: it holds no video", path);
    }

    const AVFormatContext& format() const { return demuxer_.format(); }
    const AVStream& stream() const { return *format().streams[0]; }

    /// Returns the next packet with timestamps that count from the first, or null at the end.
    ffmpeg::Packet read() {
        ffmpeg::Packet packet = demuxer_.read();
        while (packet && packet->stream_index != 0) packet = demuxer_.read();
        if (!packet || packet->pts == AV_NOPTS_VALUE) return nullptr;
        if (!first_) first_ = packet->pts;
        packet->pts -= *first_;
        if (packet->dts != AV_NOPTS_VALUE) packet->dts -= *first_;
        return packet;
    }

private:
    Demuxer demuxer_;
    std::optional<std::int64_t> first_;
};

using BitstreamFilter = std::unique_ptr<AVBSFContext, decltype([](AVBSFContext* filter) { av_bsf_free(&filter); })>;

/// Returns a filter that undoes what the container did to the encoder's packets. All but MPEG-TS replace the start
/// codes of H.264 and HEVC by lengths, and FFmpeg's way back adds parameter sets, which are removed again.
BitstreamFilter open_filter(const AVStream& stream, const AVCodecContext& encoder) {
    const char* names = "null";
    if (encoder.flags & AV_CODEC_FLAG_GLOBAL_HEADER) {
        if (encoder.codec_id == AV_CODEC_ID_H264) names = "h264_mp4toannexb,filter_units=remove_types=7-8";
        if (encoder.codec_id == AV_CODEC_ID_HEVC) names = "hevc_mp4toannexb,filter_units=remove_types=32-34";
    }
    AVBSFContext* opened = nullptr;
    ffmpeg::check(av_bsf_list_parse_str(names, &opened), "open a bitstream filter");
    BitstreamFilter filter(opened);
    filter->time_base_in = stream.time_base;
    ffmpeg::check(avcodec_parameters_copy(filter->par_in, stream.codecpar), "describe a stream");
    ffmpeg::check(av_bsf_init(filter.get()), "open a bitstream filter");
    return filter;
}

}  // namespace

PartialFilm read_partial_film(const std::string& path) {
    FilmReader reader(path);
    PartialFilm film{path};
    const AVFormatContext& format = reader.format();
    const AVDictionaryEntry* label = format.nb_programs > 0
                                         ? av_dict_get(format.programs[0]->metadata, kProviderKey, nullptr, 0)
                                         : av_dict_get(reader.stream().metadata, kEncoderKey, nullptr, 0);
    if (label) film.fingerprint = label->value;

    // A packet that is shown later than all before it starts a group of reordered pictures. A full disk may have cut
    // the last group short, so only the packets before that group are kept.
    std::int64_t latest = 0;
    for (std::int64_t count = 0; const ffmpeg::Packet packet = reader.read(); ++count) {
        if (packet->pts <= latest) continue;
        film.frames = count < kFewestPictures ? 0 : count;
        film.last_time = double(std::exchange(latest, packet->pts)) * av_q2d(reader.stream().time_base);
    }
    return film;
}

void write_fingerprint(Muxer& muxer, AVStream& video, const std::string& fingerprint, const AVCodecContext& encoder) {
    const bool in_service = muxer.is("mpegts");
    muxer.label(in_service ? muxer.format().metadata : video.metadata,
                {{in_service ? kProviderKey : kEncoderKey, fingerprint + fingerprint_of(encoder)}});
}

void copy_partial_film(const PartialFilm& film, const AVCodecContext& encoder,
                       const std::function<void(AVPacket&)>& take) {
    if (!film.fingerprint.ends_with(fingerprint_of(encoder))) {
        throw Error(
            "cannot resume from {}: it was made by another encoder than this {}; resume where it was made, or "
            "leave out --resume",
            film.path, encoder.codec->name);
    }
    FilmReader reader(film.path);
    const BitstreamFilter filter = open_filter(reader.stream(), encoder);
    for (std::int64_t count = 0; count < film.frames; ++count) {
        const ffmpeg::Packet packet = reader.read();
        if (!packet) throw Error("cannot resume from {}: it has changed since it was opened", film.path);
        ffmpeg::check(av_bsf_send_packet(filter.get(), packet.get()), "copy a picture");
        ffmpeg::check(av_bsf_receive_packet(filter.get(), packet.get()), "copy a picture");
        av_packet_rescale_ts(packet.get(), reader.stream().time_base, encoder.time_base);
        // Matroska stores no decoding times, and FFmpeg cannot work out those of the first pictures.
        if (packet->dts == AV_NOPTS_VALUE) packet->dts = count - kMaxReordering;
        take(*packet);
    }
}

}  // namespace midview
