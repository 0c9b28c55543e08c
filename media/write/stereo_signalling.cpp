#include "media/write/stereo_signalling.hpp"

#include <algorithm>
#include <cstring>
#include <string_view>

#include "media/formats/video_tags.hpp"

namespace midview {
namespace {

using namespace std::string_view_literals;

struct Signalling {
    AVStereo3DType type;
    int arrangement;  ///< frame_packing_arrangement_type, in H.264 and HEVC.
};

/// In the order of StereoTag::Kind, without `none`.
constexpr Signalling kSignallings[] = {
    {AV_STEREO3D_SIDEBYSIDE, 3}, {AV_STEREO3D_SIDEBYSIDE, 3}, {AV_STEREO3D_TOPBOTTOM, 4},    {AV_STEREO3D_TOPBOTTOM, 4},
    {AV_STEREO3D_LINES, 2},      {AV_STEREO3D_COLUMNS, 1},    {AV_STEREO3D_CHECKERBOARD, 0},
};

const Signalling& signalling_of(StereoTag tag) {
    return kSignallings[tag.kind - 1];
}

AVStereo3D& add_stereo_side_data(AVStream& stream) {
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 31, 100)
    AVCodecParameters& parameters = *stream.codecpar;
    const AVPacketSideData* entry = av_packet_side_data_new(&parameters.coded_side_data, &parameters.nb_coded_side_data,
                                                            AV_PKT_DATA_STEREO3D, sizeof(AVStereo3D), 0);
    void* bytes = entry ? entry->data : nullptr;
#else
    void* bytes = av_stream_new_side_data(&stream, AV_PKT_DATA_STEREO3D, sizeof(AVStereo3D));
#endif
    if (!bytes) throw std::bad_alloc();
    return *new (bytes) AVStereo3D{};
}

/// Returns the message as a NAL unit with its start code. It holds until the next key frame.
std::string frame_packing_unit(AVCodecID codec, StereoTag tag) {
    constexpr char kFramePackingMessage = 45;
    const bool hevc = codec == AV_CODEC_ID_HEVC;
    const bool quincunx = tag.kind == StereoTag::checkerboard;
    // These 16 bits are the identifier 0, no cancellation, the arrangement, the sampling and the order of the eyes.
    const int fields = 0x8000 | signalling_of(tag).arrangement << 7 | int(quincunx) << 6 | (tag.right_first ? 2 : 1);
    // Zeros follow for six flags, the grid positions unless the sampling is quincunx, and a reserved byte. The 3 among
    // them keeps them from looking like a start code, and is not counted. The last bits say that the message persists.
    const std::string_view rest = hevc ? "\0\0\3\0\2"sv : quincunx ? "\0\1\x20"sv : "\0\0\3\0\1\x20"sv;
    const auto size = char(2 + std::ssize(rest) - std::ranges::count(rest, '\3'));

    std::string unit(hevc ? "\0\0\1\x4e\1"sv : "\0\0\1\6"sv);
    unit += {kFramePackingMessage, size, char(fields >> 8), char(fields)};
    return unit.append(rest) + '\x80';
}

/// Returns the offset of the start code of the packet's first slice, or its size if it has none.
std::size_t first_slice(const AVPacket& packet, AVCodecID codec) {
    const std::string_view bytes(reinterpret_cast<const char*>(packet.data), packet.size);
    for (std::size_t at = 0; (at = bytes.find("\0\0\1"sv, at)) != std::string_view::npos; at += 3) {
        const int header = packet.data[at + 3];  // A packet is padded.
        if (codec == AV_CODEC_ID_HEVC ? header >> 1 < 32 : (header & 31) <= 5) return at;
    }
    return bytes.size();
}

}  // namespace

void tag_container(Muxer& muxer, AVStream& video, StereoTag tag) {
    if (tag.kind == StereoTag::none) return;
    write_layout_note(muxer.format(), *tag.packing(), {video.codecpar->width, video.codecpar->height});

    // Only Matroska has a value for interleaved eyes, and FFmpeg writes MP4's box only with the left eye first.
    const bool in_halves = muxer.is("webm") || (muxer.is("mp4") && !tag.right_first);
    if (!muxer.is("matroska") && (!in_halves || tag.is_interleaved())) return;
    AVStereo3D& stereo = add_stereo_side_data(video);
    stereo.type = signalling_of(tag).type;
    stereo.flags = tag.right_first ? AV_STEREO3D_FLAG_INVERT : 0;
    if (muxer.is("mp4")) muxer.format().strict_std_compliance = FF_COMPLIANCE_UNOFFICIAL;  // The box is Google's.
}

void tag_packet(AVPacket& packet, AVCodecID codec, StereoTag tag) {
    const bool expressible = codec == AV_CODEC_ID_H264 || (codec == AV_CODEC_ID_HEVC && !tag.is_interleaved());
    if (tag.kind == StereoTag::none || !expressible || !(packet.flags & AV_PKT_FLAG_KEY)) return;
    const std::string unit = frame_packing_unit(codec, tag);
    const std::size_t at = first_slice(packet, codec), moved = packet.size - at;
    ffmpeg::check(av_packet_make_writable(&packet), "tag a picture");
    ffmpeg::check(av_grow_packet(&packet, int(unit.size())), "tag a picture");
    std::memmove(packet.data + at + unit.size(), packet.data + at, moved);
    std::ranges::copy(unit, packet.data + at);
}

}  // namespace midview
