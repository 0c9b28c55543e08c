#include "media/formats/still/decoder.hpp"

#include <algorithm>
#include <climits>

#include "media/formats/still/stereo_tags.hpp"

namespace midview {
namespace {

using namespace std::string_view_literals;

enum class Format { jpeg, png, tiff, webp, heic, avif, other };

Format format_of(std::string_view bytes) {
    const auto has = [&](std::size_t at, std::initializer_list<std::string_view> signatures) {
        return std::ranges::any_of(signatures,
                                   [&](auto signature) { return Bytes{bytes}.part(at).starts_with(signature); });
    };
    if (has(0, {"\xff\xd8\xff"})) return Format::jpeg;
    if (has(0, {"\x89PNG\r\n\x1a\n"})) return Format::png;
    if (has(0, {"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv})) return Format::tiff;
    if (has(0, {"RIFF"}) && has(8, {"WEBP"})) return Format::webp;
    if (has(4, {"ftypavif"})) return Format::avif;
    return has(4, {"ftypheic", "ftypheix", "ftypheim", "ftypheis", "ftypmif1", "ftypmif2"}) ? Format::heic
                                                                                            : Format::other;
}

/// Decodes a file's main picture. Returns nothing if its format is left to FFmpeg.
std::optional<StoredPicture> decode_picture(const StillFile& file) {
    const Format format = format_of(file.bytes);
    if (format == Format::jpeg) return decode_jpeg(file);
    if (format == Format::png) return decode_png(file);
    if (format == Format::tiff) return decode_tiff(file);
    if (format == Format::webp) return decode_webp(file);
    if (format == Format::heic || (format == Format::avif && has_libheif())) return decode_heif(file);
    return std::nullopt;
}

StoredPicture decode_eye(const StillFile& file, std::string_view bytes) {
    if (bytes.size() < 4) throw file.truncated();
    std::optional<StoredPicture> picture = decode_picture(file.eye(bytes));
    if (!picture) throw file.damaged("no picture lies where one of its eyes should");
    return std::move(*picture);
}

StoredStill decode_views(const StillFile& file) {
    const Format format = format_of(file.bytes);
    StoredStill still;
    if (format == Format::jpeg && file.bounds.both_eyes) {
        const JpegHeader header = read_jpeg_header(file);
        still.packing = jps_packing(header);
        if (const auto eyes = eyes_in_jpeg(file, header)) {
            for (const std::string_view eye : *eyes) still.views.push_back(decode_eye(file, eye));
            return still;
        }
    }
    const bool may_have_group = (format == Format::heic || format == Format::avif) && file.bounds.both_eyes;
    if (const auto items = may_have_group ? eyes_in_heif(file.bytes) : std::nullopt) {
        for (const std::uint32_t item : *items) still.views.push_back(decode_heif(file.eye(file.bytes), item));
        return still;
    }
    std::optional<StoredPicture> picture = decode_picture(file);
    still.views.push_back(picture ? std::move(*picture) : decode_with_ffmpeg(file));
    const std::string right = file.bounds.both_eyes ? right_eye_in_xmp(file, still.views[0].xmp) : "";
    if (!right.empty()) still.views.push_back(decode_eye(file, right));
    return still;
}

/// Cameras tag only the first picture of a pair, so the second takes what it lacks from it.
void share_tags(const StoredPicture& first, StoredPicture& second) {
    if (second.exif.orientation == 1 && second.samples.size() == first.samples.size()) {
        second.exif.orientation = first.exif.orientation;
    }
    if (second.profile.empty() && second.model == first.model) second.profile = first.profile;
}

}  // namespace

void StillFile::require_size(std::uint32_t width, std::uint32_t height) const {
    const auto side = [](std::uint32_t pixels) { return int(std::min<std::uint32_t>(pixels, INT_MAX)); };
    require_picture_size(path, {side(width), side(height)}, bounds);
}

Error StillFile::truncated() const {
    return Error("cannot read {}: the file is truncated; copy it again", path);
}

Error StillFile::damaged(std::string_view detail) const {
    return Error("cannot read {}: the picture is damaged ({})", path, detail);
}

Error StillFile::unsupported(std::string_view what) const {
    return Error("cannot read {}: {} is not supported; save it as an ordinary PNG or JPEG", path, what);
}

Error StillFile::unrecognised() const {
    return Error("cannot read {}: it is not a picture in a format that Midview knows", path);
}

bool has_still_signature(std::string_view bytes) {
    return format_of(bytes) != Format::other;
}

StoredStill decode_still(const StillFile& file) {
    StoredStill still = decode_views(file);
    StoredPicture& first = still.views.front();
    if (first.exif.orientation == 1) {
        first.exif.orientation = int(std::clamp(xmp_number(first.xmp, kXmpOrientation).value_or(1), 0.0, 9.0));
    }
    const Size size{first.samples.cols, first.samples.rows};
    const bool pair = still.views.size() == 2;
    // These tags describe one eye. On a packed picture, programs disagree about what they cover.
    if (pair || !file.bounds.both_eyes) still.projection = projection_in_xmp(first.xmp);
    if (const std::optional<Packing> noted = noted_packing(first.xmp, size)) still.packing = noted;
    if (!pair) return still;

    StoredPicture& second = still.views.back();
    share_tags(first, second);
    // The parallax is a shift along the stored rows, which the orientations from 5 up turn into columns.
    for (const StoredPicture& view : still.views) {
        const std::optional<float> convergence = convergence_in_maker_note(view.exif.maker_note, size.width);
        if (convergence && first.exif.orientation < 5) still.convergence = *convergence;
    }
    return still;
}

StoredStill decode_still(const std::string& path, PictureBounds bounds) {
    return decode_still({path, read_picture_file(path), bounds});
}

}  // namespace midview
