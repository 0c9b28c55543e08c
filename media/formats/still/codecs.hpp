// The decoder and encoder of each still format, and what they share. Each wraps the format's own library. A decoder
// checks the header's size against the bounds before it allocates any pixels.
#pragma once

#include <opencv2/core/mat.hpp>

#include <memory>
#include <new>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.hpp"
#include "media/formats/still/exif.hpp"
#include "media/formats/still/xmp.hpp"
#include "media/raster.hpp"
#include "media/read/input_file.hpp"

namespace midview {

/// The bytes of a still file, or of a picture inside one.
struct StillFile {
    std::string path;
    std::string_view bytes;
    PictureBounds bounds;

    StillFile eye(std::string_view eye_bytes) const { return {path, eye_bytes, {.side = bounds.side}}; }

    void require_size(std::uint32_t width, std::uint32_t height) const;
    Error truncated() const;
    Error damaged(std::string_view detail) const;
    /// `what` is the feature that is missing, as in "JPEG of 12 bits".
    Error unsupported(std::string_view what) const;
    Error unrecognised() const;
};

/// A picture's samples and tags as its file stores them. A StillConverter makes upright RGB of it.
struct StoredPicture {
    enum class Model { grey, rgb, cmyk, lab };

    /// The model's channels and then alpha, if there is any, in 8 or 16 unsigned bits. CMYK counts ink, and Lab has
    /// ICC's encoding.
    cv::Mat samples;
    Model model = Model::rgb;
    bool premultiplied = false;
    /// The samples are 16-bit words as they were written, of which a camera may have used only the low bits.
    bool raw_words = false;
    std::string profile;  ///< An ICC profile. If it is empty, the colours are sRGB, or as `transfer` says.
    Transfer transfer = Transfer::standard;
    Exif exif;
    XmpProperties xmp;

    int colour_channels() const { return model == Model::grey ? 1 : model == Model::cmyk ? 4 : 3; }
    /// Sets the colour space from the code points of ITU-T H.273, unless there is a profile.
    void set_colour_codes(int primaries, int transfer_characteristics);
};

/// A picture to encode: grey, RGB or RGBA in 8 bits, or for PNG also grey in 16. Empty metadata is not written.
struct PictureToWrite {
    std::string path;
    cv::Mat samples;
    int quality = 100;
    bool full_chroma = false;
    std::string profile = {};
    ExifValues exif = {};
    std::string xmp = {};

    Error refused(std::string_view reason) const;
};

struct JpegHeader {
    Size size;
    std::vector<std::string_view> segments;  ///< The payloads of the APP1 to APP3 segments, within the file's bytes.

    /// Returns what follows the signature in each segment that starts with it.
    std::vector<std::string_view> segments_after(std::string_view signature) const;
};

/// It does not check the size against the bounds.
JpegHeader read_jpeg_header(const StillFile& file);
StoredPicture decode_jpeg(const StillFile& file);
std::string encode_jpeg(const PictureToWrite& picture);

StoredPicture decode_png(const StillFile& file);
std::string encode_png(const PictureToWrite& picture);

/// Decodes the first page that is no thumbnail.
StoredPicture decode_tiff(const StillFile& file);
std::string encode_tiff(const PictureToWrite& picture);

/// Decodes a still, or the first frame of an animation.
StoredPicture decode_webp(const StillFile& file);
std::string encode_webp(const PictureToWrite& picture);

/// Returns whether this build has libheif. Without it, decode_heif() only refuses.
bool has_libheif();
/// Decodes an item of a HEIC or AVIF file, by default the primary one.
StoredPicture decode_heif(const StillFile& file, std::optional<std::uint32_t> item = {});

/// Decodes the file at `file.path`, in any other format that FFmpeg knows.
StoredPicture decode_with_ffmpeg(const StillFile& file);
/// Returns whether FFmpeg finds no second frame in a file.
bool has_one_frame(const std::string& path);
/// Encodes BMP, PPM or PGM, as the path's extension says.
std::string encode_with_ffmpeg(const PictureToWrite& picture);

/// The deleter of a C library's object, which `kRelease` frees.
template <auto kRelease>
struct Release {
    template <class T>
    void operator()(T* object) const {
        kRelease(object);
    }
};

/// Takes ownership of the result of a C library's allocation. Throws std::bad_alloc if it is null.
template <auto kRelease, class T>
std::unique_ptr<T, Release<kRelease>> own(T* allocated) {
    if (!allocated) throw std::bad_alloc();
    return std::unique_ptr<T, Release<kRelease>>(allocated);
}

inline const unsigned char* as_bytes(std::string_view text) {
    return reinterpret_cast<const unsigned char*>(text.data());
}

inline std::string_view as_text(const void* bytes, std::size_t size) {
    return {static_cast<const char*>(bytes), size};
}

/// Reads from untrusted bytes. A number past the end is 0, and a part past the end is cut short.
struct Bytes {
    std::string_view data;
    bool big_endian = true;

    std::size_t number(std::size_t at, std::size_t length) const {
        std::size_t value = 0;
        for (std::size_t index = 0; index < length && at + length <= data.size(); ++index) {
            value = value << 8 | std::uint8_t(data[at + (big_endian ? index : length - 1 - index)]);
        }
        return value;
    }

    std::string_view part(std::size_t at, std::size_t length = std::string_view::npos) const {
        return data.substr(std::min(at, data.size()), length);
    }
};

}  // namespace midview
