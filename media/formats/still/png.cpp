// PNG through libpng, whose error handlers throw.
#include <png.h>
#include <zlib.h>

#include <charconv>
#include <span>

#include "core/log.hpp"
#include "core/text.hpp"
#include "media/formats/still/codecs.hpp"

namespace midview {
namespace {

constexpr const char* kXmpKey = "XML:com.adobe.xmp";

void ignore_warning(png_structp, const char*) {}

struct PngState {
    png_structp png = nullptr;
    png_infop info = nullptr;
};

void destroy_reader(PngState* state) {
    png_destroy_read_struct(&state->png, &state->info, nullptr);
}

void destroy_writer(PngState* state) {
    png_destroy_write_struct(&state->png, &state->info);
}

/// Decodes the text in which ImageMagick, and programs that use Exiv2, store Exif: a line with a name, a line with the
/// length, and lines of hexadecimal digits.
std::string from_raw_profile(std::string_view text) {
    const std::vector<std::string_view> lines = split(trim(text, "\n"), '\n');
    std::string bytes;
    for (std::size_t index = 2; index < lines.size(); ++index) {
        for (std::string_view digits = lines[index]; digits.size() >= 2; digits.remove_prefix(2)) {
            unsigned char byte = 0;
            std::from_chars(digits.data(), digits.data() + 2, byte, 16);
            bytes += char(byte);
        }
    }
    return bytes;
}

void read_tags(png_structp png, png_infop info, StoredPicture& picture) {
    png_textp texts = nullptr;
    const int count = png_get_text(png, info, &texts, nullptr);
    for (const png_text& entry : std::span(texts, count)) {
        const std::string_view key = entry.key;
        if (key == kXmpKey) parse_xmp(entry.text, picture.xmp);
        if (key == "Raw profile type exif" || key == "Raw profile type APP1") {
            picture.exif = parse_exif(from_raw_profile(entry.text));
        }
    }
    png_bytep bytes = nullptr;
    png_uint_32 size = 0;
    if (png_get_eXIf_1(png, info, &size, &bytes)) picture.exif = parse_exif(as_text(bytes, size));
    png_charp name = nullptr;
    int compression = 0;
    if (png_get_iCCP(png, info, &name, &compression, &bytes, &size)) picture.profile = as_text(bytes, size);
}

void write_tags(png_structp png, png_infop info, const PictureToWrite& picture) {
    if (!picture.profile.empty()) {
        // libpng is stricter than other readers of profiles: it refuses even the padding that some JPEGs have.
        const std::string profile = picture.profile.substr(0, Bytes{picture.profile}.number(0, 4));
        png_set_benign_errors(png, true);
        png_set_iCCP(png, info, "ICC profile", 0, as_bytes(profile), png_uint_32(profile.size()));
        if (!png_get_valid(png, info, PNG_INFO_iCCP)) {
            warn("{} cannot hold the photograph's colour profile; --no-metadata converts to sRGB instead",
                 picture.path);
        }
    }
    const std::string exif = exif_block(picture.exif);
    if (!exif.empty()) png_set_eXIf_1(png, info, png_uint_32(exif.size()), const_cast<png_bytep>(as_bytes(exif)));
    if (picture.xmp.empty()) return;
    png_text entry{};
    entry.compression = PNG_ITXT_COMPRESSION_NONE;
    entry.key = const_cast<char*>(kXmpKey);
    entry.text = const_cast<char*>(picture.xmp.c_str());
    png_set_text(png, info, &entry, 1);
}

}  // namespace

StoredPicture decode_png(const StillFile& file) {
    // libpng tells the size only after it has read every chunk before the pixels.
    const Bytes header{file.bytes};
    if (header.part(12, 4) == "IHDR" && file.bytes.size() >= 24) {
        file.require_size(header.number(16, 4), header.number(20, 4));
    }

    StillFile unread = file;
    const auto fail = [](png_structp png, const char* message) {
        throw static_cast<const StillFile*>(png_get_error_ptr(png))->damaged(message);
    };
    PngState state;
    const auto destroyer = own<destroy_reader>(&state);
    auto& [png, info] = state;
    png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &unread, fail, ignore_warning);
    info = png_create_info_struct(png);
    if (!info) throw std::bad_alloc();
    png_set_read_fn(png, &unread, [](png_structp reading, png_bytep to, std::size_t size) {
        StillFile& rest = *static_cast<StillFile*>(png_get_io_ptr(reading));
        // libpng would allocate as much as a chunk's header claims.
        const std::size_t claim = png_get_io_state(reading) & PNG_IO_CHUNK_HDR ? Bytes{rest.bytes}.number(0, 4) : 0;
        if (size + claim > rest.bytes.size()) throw rest.truncated();
        rest.bytes.remove_prefix(rest.bytes.copy(reinterpret_cast<char*>(to), size));
    });
    if (header.part(12, 4) == "CgBI") throw file.unsupported("Apple's CgBI variant of PNG");
    png_read_info(png, info);
    file.require_size(png_get_image_width(png, info), png_get_image_height(png, info));
    png_set_expand(png);
    png_set_swap(png);
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);

    StoredPicture picture;
    const int channels = png_get_channels(png, info);
    if (channels < 3) picture.model = StoredPicture::Model::grey;
    picture.raw_words = png_get_bit_depth(png, info) == 16;
    picture.samples.create(int(png_get_image_height(png, info)), int(png_get_image_width(png, info)),
                           CV_MAKETYPE(picture.raw_words ? CV_16U : CV_8U, channels));
    for (int pass = 0; pass < passes; ++pass) {
        for (int y = 0; y < picture.samples.rows; ++y) png_read_row(png, picture.samples.ptr(y), nullptr);
    }
    png_read_end(png, info);
    read_tags(png, info, picture);
    return picture;
}

std::string encode_png(const PictureToWrite& picture) {
    const auto fail = [](png_structp png, const char* message) {
        throw static_cast<const PictureToWrite*>(png_get_error_ptr(png))->refused(message);
    };
    PngState state;
    const auto destroyer = own<destroy_writer>(&state);
    auto& [png, info] = state;
    png = png_create_write_struct(PNG_LIBPNG_VER_STRING, const_cast<PictureToWrite*>(&picture), fail, ignore_warning);
    info = png_create_info_struct(png);
    if (!info) throw std::bad_alloc();
    std::string bytes;
    const auto append = [](png_structp writing, png_bytep from, std::size_t size) {
        *static_cast<std::string*>(png_get_io_ptr(writing)) += as_text(from, size);
    };
    png_set_write_fn(png, &bytes, append, [](png_structp) {});

    // These settings are for speed, since a sequence's export waits for each file.
    png_set_filter(png, 0, PNG_FILTER_SUB);
    png_set_compression_level(png, Z_BEST_SPEED);
    png_set_compression_strategy(png, Z_RLE);

    const cv::Mat& samples = picture.samples;
    const int type = samples.channels() == 1   ? PNG_COLOR_TYPE_GRAY
                     : samples.channels() == 3 ? PNG_COLOR_TYPE_RGB
                                               : PNG_COLOR_TYPE_RGBA;
    png_set_IHDR(png, info, samples.cols, samples.rows, 8 * int(samples.elemSize1()), type, PNG_INTERLACE_NONE, 0, 0);
    write_tags(png, info, picture);
    png_write_info(png, info);
    png_set_swap(png);
    for (int y = 0; y < samples.rows; ++y) png_write_row(png, samples.ptr(y));
    png_write_end(png, nullptr);
    return bytes;
}

}  // namespace midview
