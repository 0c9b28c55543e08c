// JPEG through libjpeg, whose error handlers throw.
#include <cstdio>

// jpeglib.h needs FILE, and jerror.h needs jpeglib.h.
// clang-format off
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include <opencv2/core.hpp>

#include <map>

#include "core/log.hpp"
#include "media/formats/still/codecs.hpp"

namespace midview {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kXmpSignature = "http://ns.adobe.com/xap/1.0/\0"sv;

std::string message_of(j_common_ptr codec) {
    char text[JMSG_LENGTH_MAX];
    codec->err->format_message(codec, text);
    return text;
}

/// Joins the chunks of something that is too long for one segment. Each has `header_bytes` before its data, and
/// among them a number that gives its place.
std::string joined(const std::vector<std::string_view>& chunks, std::size_t header_bytes, std::size_t place_at,
                   std::size_t place_bytes) {
    std::map<std::size_t, std::string_view> ordered;
    for (const std::string_view chunk : chunks) {
        ordered.emplace(Bytes{chunk}.number(place_at, place_bytes), Bytes{chunk}.part(header_bytes));
    }
    std::string all;
    for (const auto& [place, data] : ordered) all += data;
    return all;
}

class JpegDecoder {
public:
    explicit JpegDecoder(const StillFile& file) : file_(file) {
        codec_.err = jpeg_std_error(&errors_);
        errors_.error_exit = [](j_common_ptr codec) { static_cast<JpegDecoder*>(codec->client_data)->fail(); };
        errors_.emit_message = [](j_common_ptr codec, int) { static_cast<JpegDecoder*>(codec->client_data)->note(); };
        codec_.client_data = this;
        jpeg_create_decompress(&codec_);
        jpeg_mem_src(&codec_, as_bytes(file.bytes), file.bytes.size());
        for (const int app : {1, 2, 3}) jpeg_set_marker_processor(&codec_, JPEG_APP0 + app, keep_segment);
        jpeg_read_header(&codec_, TRUE);
        header_.size = {int(codec_.image_width), int(codec_.image_height)};
    }

    const JpegHeader& header() const { return header_; }

    StoredPicture decode() {
        file_.require_size(codec_.image_width, codec_.image_height);
        if (codec_.out_color_space == JCS_UNKNOWN) {
            throw file_.unsupported(fmt::format("JPEG with {} channels", codec_.num_components));
        }
        StoredPicture picture = tags();
        if (codec_.out_color_space == JCS_GRAYSCALE) picture.model = StoredPicture::Model::grey;
        if (codec_.out_color_space == JCS_CMYK) picture.model = StoredPicture::Model::cmyk;
        jpeg_start_decompress(&codec_);
        picture.samples.create(header_.size.height, header_.size.width, CV_8UC(codec_.output_components));
        while (codec_.output_scanline < codec_.output_height) {
            JSAMPROW row = picture.samples.ptr(int(codec_.output_scanline));
            jpeg_read_scanlines(&codec_, &row, 1);
        }
        jpeg_finish_decompress(&codec_);
        // Adobe's programs store 0 for full ink, and all others have followed them.
        if (codec_.out_color_space == JCS_CMYK) picture.samples = ~picture.samples;
        if (!damage_.empty()) warn("{} is damaged ({}), so a part of its picture may be wrong", file_.path, damage_);
        return picture;
    }

private:
    /// Notes where a segment lies. libjpeg would copy it, but an MPO's index holds offsets from its own position.
    static boolean keep_segment(j_decompress_ptr codec) {
        JpegDecoder& self = *static_cast<JpegDecoder*>(codec->client_data);
        const Bytes rest{as_text(codec->src->next_input_byte, codec->src->bytes_in_buffer)};
        const std::size_t length = std::max<std::size_t>(rest.number(0, 2), 2);
        if (length > rest.data.size()) throw self.file_.truncated();
        self.header_.segments.push_back(rest.part(2, length - 2));
        codec->src->skip_input_data(codec, long(length));
        return TRUE;
    }

    StoredPicture tags() const {
        StoredPicture picture;
        const std::vector<std::string_view> exif = header_.segments_after(kExifSignature);
        if (!exif.empty()) picture.exif = parse_exif(exif.front());
        picture.profile = joined(header_.segments_after("ICC_PROFILE\0"sv), 2, 0, 1);
        for (const std::string_view packet : header_.segments_after(kXmpSignature)) parse_xmp(packet, picture.xmp);
        // A chunk of extended XMP starts with a digest of 32 characters, the whole length and its own offset.
        parse_xmp(joined(header_.segments_after("http://ns.adobe.com/xmp/extension/\0"sv), 40, 36, 4), picture.xmp);
        return picture;
    }

    std::string message() { return message_of(reinterpret_cast<j_common_ptr>(&codec_)); }

    [[noreturn]] void fail() {
        const int code = errors_.msg_code;
        if (code == JERR_IMAGE_TOO_BIG) file_.require_size(codec_.image_width, codec_.image_height);
        if (code == JERR_INPUT_EMPTY) throw file_.truncated();
        if (code == JERR_BAD_PRECISION) throw file_.unsupported(fmt::format("JPEG of {} bits", codec_.data_precision));
        if (code == JERR_SOF_UNSUPPORTED) throw file_.unsupported("lossless or hierarchical JPEG");
        if (code == JERR_FRACT_SAMPLE_NOTIMPL || code == JERR_NOTIMPL || code == JERR_NOT_COMPILED) {
            throw file_.unsupported(fmt::format("this kind of JPEG ({})", message()));
        }
        throw file_.damaged(message());
    }

    /// Receives libjpeg's warnings and traces, most of which cost no pixels.
    void note() {
        const int code = errors_.msg_code;
        if (code == JWRN_JPEG_EOF) throw file_.truncated();
        if (code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE || code == JWRN_MUST_RESYNC) damage_ = message();
    }

    const StillFile& file_;
    jpeg_error_mgr errors_{};
    jpeg_decompress_struct codec_{};
    std::unique_ptr<jpeg_decompress_struct, Release<jpeg_destroy_decompress>> destroyer_{&codec_};
    JpegHeader header_;
    std::string damage_;
};

/// A destination for libjpeg that appends to a string.
struct JpegOutput : jpeg_destination_mgr {
    JpegOutput() : jpeg_destination_mgr{} {
        init_destination = [](j_compress_ptr codec) { grow(codec); };
        empty_output_buffer = grow;
        term_destination = [](j_compress_ptr codec) {
            JpegOutput& self = *static_cast<JpegOutput*>(codec->dest);
            self.bytes.resize(self.bytes.size() - self.free_in_buffer);
        };
    }

    static boolean grow(j_compress_ptr codec) {
        JpegOutput& self = *static_cast<JpegOutput*>(codec->dest);
        const std::size_t used = self.bytes.size();
        self.free_in_buffer = 1 << 16;
        self.bytes.resize(used + self.free_in_buffer);
        self.next_output_byte = reinterpret_cast<JOCTET*>(self.bytes.data() + used);
        return TRUE;
    }

    std::string bytes;
};

}  // namespace

std::vector<std::string_view> JpegHeader::segments_after(std::string_view signature) const {
    std::vector<std::string_view> found;
    for (const std::string_view segment : segments) {
        if (segment.starts_with(signature)) found.push_back(segment.substr(signature.size()));
    }
    return found;
}

JpegHeader read_jpeg_header(const StillFile& file) {
    return JpegDecoder(file).header();
}

StoredPicture decode_jpeg(const StillFile& file) {
    return JpegDecoder(file).decode();
}

std::string encode_jpeg(const PictureToWrite& picture) {
    jpeg_error_mgr errors{};
    jpeg_compress_struct codec{};
    codec.err = jpeg_std_error(&errors);
    codec.client_data = const_cast<PictureToWrite*>(&picture);
    errors.error_exit = [](j_common_ptr failed) {
        throw static_cast<const PictureToWrite*>(failed->client_data)->refused(message_of(failed));
    };
    const auto destroyer = own<jpeg_destroy_compress>(&codec);
    jpeg_create_compress(&codec);
    JpegOutput output;
    codec.dest = &output;

    const int channels = picture.samples.channels();
    codec.image_width = picture.samples.cols;
    codec.image_height = picture.samples.rows;
    codec.input_components = channels;
    codec.in_color_space = channels == 1 ? JCS_GRAYSCALE : channels == 3 ? JCS_RGB : JCS_EXT_RGBX;
    jpeg_set_defaults(&codec);
    jpeg_set_quality(&codec, picture.quality, TRUE);
    if (picture.full_chroma) codec.comp_info[0].h_samp_factor = codec.comp_info[0].v_samp_factor = 1;
    jpeg_start_compress(&codec, TRUE);

    for (const auto& [signature, data] :
         {std::pair{kExifSignature, exif_block(picture.exif)}, {kXmpSignature, picture.xmp}}) {
        const std::string segment = std::string(signature) + data;
        if (!data.empty()) jpeg_write_marker(&codec, JPEG_APP0 + 1, as_bytes(segment), unsigned(segment.size()));
    }
    if (!picture.profile.empty()) {
        jpeg_write_icc_profile(&codec, as_bytes(picture.profile), unsigned(picture.profile.size()));
    }
    for (int y = 0; y < picture.samples.rows; ++y) {
        auto* row = const_cast<JSAMPROW>(picture.samples.ptr(y));
        jpeg_write_scanlines(&codec, &row, 1);
    }
    jpeg_finish_compress(&codec);
    return std::move(output.bytes);
}

}  // namespace midview
