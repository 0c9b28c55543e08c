#include "media/formats/video_tags.hpp"

#include <fmt/core.h>
extern "C" {
#include <libavutil/spherical.h>
}

#include <algorithm>
#include <span>
#include <string_view>

#include "core/text.hpp"
#include "media/file_names.hpp"

namespace midview {
namespace {

// The layout note is the file's comment. MPEG-TS has no comment, so there the note is the programme's name.
constexpr const char* kCommentKey = "comment";
constexpr const char* kProgrammeKey = "service_name";

std::string note(const Packing& packing, Size size) {
    return fmt::format("{}{} {}x{}{}", kLayoutNoteStart, layout_name(packing.layout), size.width, size.height,
                       packing.right_first ? " right first" : "");
}

}  // namespace

void write_layout_note(AVFormatContext& format, const Packing& packing, Size size) {
    const char* key = std::string_view(format.oformat->name) == "mpegts" ? kProgrammeKey : kCommentKey;
    ffmpeg::check(av_dict_set(&format.metadata, key, note(packing, size).c_str(), 0), "tag a video");
}

std::optional<Packing> read_layout_note(const AVFormatContext& format, Size size) {
    const AVDictionaryEntry* entry = format.nb_programs > 0
                                         ? av_dict_get(format.programs[0]->metadata, kProgrammeKey, nullptr, 0)
                                         : av_dict_get(format.metadata, kCommentKey, nullptr, 0);
    if (!entry) return std::nullopt;
    for (const Layout layout :
         {Layout::sbs, Layout::half_sbs, Layout::tb, Layout::half_tb, Layout::rows, Layout::columns, Layout::checker}) {
        for (const Packing packing : {Packing{layout, true, false}, Packing{layout, true, true}}) {
            if (entry->value == note(packing, size)) return packing;
        }
    }
    return std::nullopt;
}

namespace {

using namespace std::string_view_literals;

template <class T>
const T* side_data(const AVStream& stream, AVPacketSideDataType type) {
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 31, 100)
    const AVCodecParameters& parameters = *stream.codecpar;
    const auto* entry = av_packet_side_data_get(parameters.coded_side_data, parameters.nb_coded_side_data, type);
    return entry ? reinterpret_cast<const T*>(entry->data) : nullptr;
#else
    return reinterpret_cast<const T*>(av_stream_get_side_data(&stream, type, nullptr));
#endif
}

const AVStereo3D* stereo_side_data(const AVFrame& frame) {
    const AVFrameSideData* entry = av_frame_get_side_data(&frame, AV_FRAME_DATA_STEREO3D);
    return entry ? reinterpret_cast<const AVStereo3D*>(entry->data) : nullptr;
}

std::string_view text_tag(const AVStream& stream, const char* key) {
    const AVDictionaryEntry* entry = av_dict_get(stream.metadata, key, nullptr, 0);
    return entry ? entry->value : "";
}

/// Returns the stream's stereo mode in Matroska's words, such as "right_left".
std::string_view stereo_mode(const AVStream& stream) {
    return text_tag(stream, "stereo_mode");
}

std::optional<bool> is_right_view(const AVStereo3D* stereo) {
    if (!stereo || (stereo->view != AV_STEREO3D_VIEW_LEFT && stereo->view != AV_STEREO3D_VIEW_RIGHT)) {
        return std::nullopt;
    }
    return (stereo->view == AV_STEREO3D_VIEW_RIGHT) != bool(stereo->flags & AV_STEREO3D_FLAG_INVERT);
}

/// Returns whether a track is labelled as the right eye or as the left, or nothing if it has no such label.
std::optional<bool> is_right_track(const AVStream& stream) {
    if (const auto right = is_right_view(side_data<AVStereo3D>(stream, AV_PKT_DATA_STEREO3D))) return right;
    // FFmpeg gives the planes of a Matroska track operation stereo modes such as "left_2".
    for (const char* key : {"stereo_mode", "title", "name", "handler_name"}) {
        std::string label = lower_case(std::string(text_tag(stream, key)));
        std::ranges::replace_if(
            label, [](char letter) { return letter < 'a' || letter > 'z'; }, ' ');
        const std::vector<std::string_view> words = split(label, ' ');
        const auto says = [&](std::string_view eye) {
            return std::ranges::any_of(words, [&](std::string_view word) {
                return word == eye || word == eye.substr(0, 1) || word == fmt::format("{}eye", eye);
            });
        };
        if (says("left") != says("right")) return says("right");
    }
    return std::nullopt;
}

bool is_mvc_stream(const AVStream* stream) {
    constexpr unsigned kMvcTransportStreamType = 0x20;
    return stream->codecpar->codec_tag == kMvcTransportStreamType;
}

/// Returns the weights of red and blue in luma. Like players, it assumes BT.709 for untagged video from 720p up.
std::pair<float, float> luma_weights(const AVFrame& frame, bool jpeg) {
    constexpr std::pair kBt601{0.299f, 0.114f}, kBt709{0.2126f, 0.0722f};
    switch (frame.colorspace) {
        case AVCOL_SPC_BT709:
            return kBt709;
        case AVCOL_SPC_BT470BG:
        case AVCOL_SPC_SMPTE170M:
        case AVCOL_SPC_FCC:
            return kBt601;
        case AVCOL_SPC_SMPTE240M:
            return {0.212f, 0.087f};
        case AVCOL_SPC_BT2020_NCL:
        case AVCOL_SPC_BT2020_CL:
            return {0.2627f, 0.0593f};
        default:
            return is_high_definition({frame.width, frame.height}) && !jpeg ? kBt709 : kBt601;
    }
}

Transfer transfer_of(const AVFrame& frame) {
    if (frame.color_trc == AVCOL_TRC_SMPTE2084) return Transfer::pq;
    if (frame.color_trc == AVCOL_TRC_ARIB_STD_B67) return Transfer::hlg;
    return frame.color_primaries == AVCOL_PRI_BT2020 ? Transfer::wide_gamut : Transfer::standard;
}

/// Returns a packet's NAL units, each as the bytes from its header to the end of the packet. MP4 and Matroska put a
/// length before each unit, and other containers a start code.
std::vector<std::string_view> nal_units(const AVCodecParameters& parameters, const AVPacket& packet) {
    std::string_view rest(reinterpret_cast<const char*>(packet.data), packet.size);
    const int length_field = parameters.codec_id == AV_CODEC_ID_HEVC ? 21 : 4;
    std::vector<std::string_view> units;
    if (parameters.extradata_size > length_field && parameters.extradata[0] == 1) {
        const std::size_t length_bytes = (parameters.extradata[length_field] & 3) + 1;
        while (rest.size() > length_bytes) {
            std::size_t length = 0;
            for (const char byte : rest.substr(0, length_bytes)) length = length << 8 | std::uint8_t(byte);
            units.push_back(rest.substr(length_bytes));
            rest.remove_prefix(std::min(length_bytes + length, rest.size()));
        }
    } else {
        for (std::size_t at = 0; (at = rest.find("\0\0\1"sv, at)) != std::string_view::npos;) {
            units.push_back(rest.substr(at += 3));
        }
    }
    return units;
}

bool belongs_to_second_view(AVCodecID codec, std::string_view unit) {
    constexpr int kSliceExtension = 20, kFirstNonPictureType = 32;
    if (unit.size() < 2) return false;
    const int first = std::uint8_t(unit[0]), second = std::uint8_t(unit[1]);
    if (codec == AV_CODEC_ID_H264) return (first & 31) == kSliceExtension && !(second & 128);  // SVC sets bit 7.
    const int layer = (first & 1) << 5 | second >> 3;
    return first >> 1 < kFirstNonPictureType && layer > 0;
}

std::optional<Packing> standard_packing_tag(const AVStream& stream, const AVFrame& frame) {
    if (stereo_mode(stream).starts_with("anaglyph")) return Packing{.unusable = "an anaglyph"};
    const AVStereo3D* stereo = stereo_side_data(frame);
    if (!stereo) stereo = side_data<AVStereo3D>(stream, AV_PKT_DATA_STEREO3D);
    // x264's frame-packing message always says "left first", so a container that says otherwise is believed.
    const bool right_first = stereo_mode(stream) == "right_left" || stereo_mode(stream) == "bottom_top" ||
                             (stereo && (stereo->flags & AV_STEREO3D_FLAG_INVERT));
    if (!stereo) {
        return stereo_mode(stream) == "right_left" ? std::optional(Packing{Layout::sbs, false, true}) : std::nullopt;
    }
    switch (stereo->type) {
        case AV_STEREO3D_SIDEBYSIDE:
        case AV_STEREO3D_SIDEBYSIDE_QUINCUNX:
            return Packing{Layout::sbs, false, right_first};
        case AV_STEREO3D_TOPBOTTOM:
            return Packing{Layout::tb, false, right_first};
        case AV_STEREO3D_LINES:
            return Packing{Layout::rows, true, right_first};
        case AV_STEREO3D_COLUMNS:
            return Packing{Layout::columns, true, right_first};
        case AV_STEREO3D_FRAMESEQUENCE:
            return Packing{Layout::frames, true, right_first};
        case AV_STEREO3D_CHECKERBOARD:
            return Packing{Layout::checker, true, right_first};
        default:
            return std::nullopt;
    }
}

}  // namespace

std::optional<YuvCoding> yuv_coding(const AVFrame& frame, AVPixelFormat format) {
    const AVPixFmtDescriptor& layout = *av_pix_fmt_desc_get(format);
    const AVComponentDescriptor &luma = layout.comp[0], &cb = layout.comp[1], &cr = layout.comp[2];
    const bool plain_planes = (layout.flags & ~AV_PIX_FMT_FLAG_ALPHA) == AV_PIX_FMT_FLAG_PLANAR;
    if (!plain_planes || layout.log2_chroma_w > 1 || layout.log2_chroma_h > 1 || cb.offset != 0) return std::nullopt;

    const bool jpeg = std::string_view(layout.name).starts_with("yuvj");
    const auto [red_weight, blue_weight] = luma_weights(frame, jpeg);
    return YuvCoding{.bits = luma.depth + luma.shift,
                     .chroma_shift_x = layout.log2_chroma_w,
                     .chroma_shift_y = layout.log2_chroma_h,
                     .interleaved_chroma = cb.plane == cr.plane,
                     .centred_chroma = frame.chroma_location == AVCHROMA_LOC_CENTER,
                     .full_range = jpeg || frame.color_range == AVCOL_RANGE_JPEG,
                     .red_weight = red_weight,
                     .blue_weight = blue_weight,
                     .transfer = transfer_of(frame)};
}

std::optional<Packing> packing_tag(const AVFormatContext& format, const AVStream& stream, const AVFrame& frame) {
    const std::optional<Packing> tag = standard_packing_tag(stream, frame);
    const std::optional<Packing> noted = read_layout_note(format, {frame.width, frame.height});
    if (!noted || (tag && (tag->unusable || !same_axis(tag->layout, noted->layout)))) return tag;
    return Packing{noted->layout, true, tag ? tag->right_first : noted->right_first};
}

std::optional<bool> is_right_eye(const AVFrame& frame) {
    return is_right_view(stereo_side_data(frame));
}

std::optional<int> view_id([[maybe_unused]] const AVFrame& frame) {
#if LIBAVUTIL_VERSION_INT >= AV_VERSION_INT(59, 39, 100)  // FFmpeg 7.1
    if (const AVFrameSideData* entry = av_frame_get_side_data(&frame, AV_FRAME_DATA_VIEW_ID)) {
        return *reinterpret_cast<const int*>(entry->data);
    }
#endif
    return std::nullopt;
}

std::optional<Field> first_field(const AVFrame& frame) {
#ifdef AV_FRAME_FLAG_INTERLACED
    const bool interlaced = frame.flags & AV_FRAME_FLAG_INTERLACED, top = frame.flags & AV_FRAME_FLAG_TOP_FIELD_FIRST;
#else
    const bool interlaced = frame.interlaced_frame, top = frame.top_field_first;
#endif
    return interlaced ? std::optional(top ? Field::top : Field::bottom) : std::nullopt;
}

std::optional<Field> first_field(const AVStream& stream) {
    // MPEG-2 flags every frame, and a film on DVD is progressive whatever its container says.
    if (stream.codecpar->codec_id == AV_CODEC_ID_MPEG2VIDEO) return std::nullopt;
    const AVFieldOrder order = stream.codecpar->field_order;
    if (order == AV_FIELD_TT || order == AV_FIELD_TB) return Field::top;
    return order == AV_FIELD_BB || order == AV_FIELD_BT ? std::optional(Field::bottom) : std::nullopt;
}

std::optional<EyeTracks> eye_tracks(const AVFormatContext& format) {
    std::vector<const AVStream*> films, lefts, rights;
    for (const AVStream* stream : std::span(format.streams, format.nb_streams)) {
        const bool is_cover = stream->disposition & AV_DISPOSITION_ATTACHED_PIC;
        if (stream->codecpar->codec_type != AVMEDIA_TYPE_VIDEO || is_cover) continue;
        if (is_mvc_stream(stream)) return std::nullopt;
        films.push_back(stream);
        if (const std::optional<bool> right = is_right_track(*stream)) (*right ? rights : lefts).push_back(stream);
    }
    if (lefts.size() == 1 && rights.size() == 1) return EyeTracks{lefts[0]->index, rights[0]->index, true};

    // Previews, alpha planes, the other channels of a broadcast and other versions of a packed film are no second eye.
    if (films.size() != 2 || format.nb_programs > 1) return std::nullopt;
    const AVCodecParameters &first = *films[0]->codecpar, &second = *films[1]->codecpar;
    if (first.width != second.width || first.height != second.height || first.format != second.format ||
        side_data<AVStereo3D>(*films[0], AV_PKT_DATA_STEREO3D)) {
        return std::nullopt;
    }
    const bool right_first = is_right_track(*films[0]).value_or(!is_right_track(*films[1]).value_or(true));
    return EyeTracks{films[right_first]->index, films[!right_first]->index, false};
}

Projection projection_tag(const AVStream& stream) {
    using Kind = Projection::Kind;
    const auto* sphere = side_data<AVSphericalMapping>(stream, AV_PKT_DATA_SPHERICAL);
    if (!sphere) return {};
    switch (sphere->projection) {
        case AV_SPHERICAL_EQUIRECTANGULAR:
        case AV_SPHERICAL_EQUIRECTANGULAR_TILE: {
            // Each bound is the share of the whole sphere that is cropped at that edge, in 0.32 fixed point.
            const auto share = [](std::uint32_t bound) { return std::ldexp(float(bound), -32); };
            return {Kind::equirectangular, 360 * share(sphere->bound_left) - 180,
                    180 - 360 * share(sphere->bound_right), 90 - 180 * share(sphere->bound_top),
                    180 * share(sphere->bound_bottom) - 90};
        }
#if LIBAVUTIL_VERSION_INT >= AV_VERSION_INT(59, 39, 100)  // FFmpeg 7.1
        case AV_SPHERICAL_HALF_EQUIRECTANGULAR:
            return {Kind::equirectangular};
        case AV_SPHERICAL_FISHEYE:
            return {Kind::fisheye};
        case AV_SPHERICAL_RECTILINEAR:
            return {Kind::flat};
#endif
        default:
            return {};
    }
}

Lattice upright_lattice(const AVStream& stream, Size stored) {
    const auto* matrix = side_data<std::int32_t>(stream, AV_PKT_DATA_DISPLAYMATRIX);
    if (!matrix) return {stored};
    // The matrix maps stored (x, y) to displayed (a x + c y, b x + d y), so its transpose is the inverse.
    const auto sign = [](std::int32_t value) { return value < 0 ? -1 : 1; };
    const std::int32_t a = matrix[0], b = matrix[1], c = matrix[3], d = matrix[4];
    const bool turned = std::abs(std::int64_t(b)) > std::abs(std::int64_t(a));
    const Offset across = turned ? Offset{0, sign(c)} : Offset{sign(a), 0};
    const Offset down = turned ? Offset{sign(b), 0} : Offset{0, sign(d)};
    const Offset origin{across.x + down.x < 0 ? stored.width - 1 : 0, across.y + down.y < 0 ? stored.height - 1 : 0};
    return {turned ? Size{stored.height, stored.width} : stored, origin, across, down};
}

bool is_multiview(const AVFormatContext& format, const AVStream& stream, const AVPacket& packet) {
    const AVCodecID codec = stream.codecpar->codec_id;
    if (codec != AV_CODEC_ID_H264 && codec != AV_CODEC_ID_HEVC) return false;
    return stereo_mode(stream).starts_with("block_") ||
           std::ranges::any_of(std::span(format.streams, format.nb_streams), is_mvc_stream) ||
           std::ranges::any_of(nal_units(*stream.codecpar, packet),
                               [&](std::string_view unit) { return belongs_to_second_view(codec, unit); });
}

}  // namespace midview
