#include "media/formats/still.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "media/file_names.hpp"
#include "media/formats/still/converter.hpp"
#include "media/formats/still/decoder.hpp"
#include "media/formats/still/stereo_jpeg.hpp"
#include "media/write/output_file.hpp"

namespace midview {
namespace {

struct Encoder {
    std::string_view extension;
    std::string (*encode)(const PictureToWrite&);
};

constexpr Encoder kEncoders[] = {
    {".png", encode_png},         {".jpg", encode_jpeg},        {".jpeg", encode_jpeg},
    {".tif", encode_tiff},        {".tiff", encode_tiff},       {".webp", encode_webp},
    {".bmp", encode_with_ffmpeg}, {".ppm", encode_with_ffmpeg}, {".pgm", encode_with_ffmpeg}};
constexpr Encoder kStereoEncoders[] = {{".mpo", encode_mpo}, {".jps", encode_jps}};
constexpr std::string_view kOnlyReadable[] = {".pns",  ".jpe", ".jfif", ".heic", ".heif", ".hif",
                                              ".avif", ".jxl", ".jp2",  ".j2k",  ".pnm",  ".pbm",
                                              ".pam",  ".tga", ".dpx",  ".exr",  ".qoi"};
/// These start as a JPEG, PNG or TIFF does, but are films or raw data that only FFmpeg reads.
constexpr std::string_view kLookalikes[] = {".mjpeg", ".mjpg", ".apng", ".dng"};

const Encoder* find_encoder(const std::string& path, std::span<const Encoder> encoders = kEncoders) {
    const auto found = std::ranges::find(encoders, extension_of(path), &Encoder::extension);
    return found == encoders.end() ? nullptr : &*found;
}

template <class T>
void encode(const std::string& path, ImageView<const T> picture, int quality, const StillExtras& extras) {
    const Encoder* stereo = extras.packing ? find_encoder(path, kStereoEncoders) : nullptr;
    if (!stereo) require_still_name(path);
    cv::Mat samples(picture.height, picture.width, CV_8UC(int(sizeof(T))), const_cast<T*>(picture.data),
                    picture.stride * sizeof(T));
    if (stereo && extras.packing->right_first) samples = with_halves_exchanged(samples);
    const std::string xmp = extras.packing && !stereo ? packing_note(*extras.packing, picture.size()) : "";
    write_whole_file(path, (stereo ? stereo : find_encoder(path))
                               ->encode({path, samples, quality, extras.full_chroma, extras.metadata.profile,
                                         extras.metadata.exif, xmp}));
}

}  // namespace

void MetadataSettings::declare(Parameters& parameters) {
    parameters.flag("metadata", kept,
                    "Carry a photograph's colour profile, date and camera, or a film's title and date");
    parameters.flag("keep-location", location, "Also carry where the photograph or film was taken")
        .needs({"--metadata", [this] { return kept; }});
}

bool MetadataSettings::keep_profile_in(const std::string& output) const {
    return kept && holds_metadata(output);
}

PhotoMetadata MetadataSettings::filter(PhotoMetadata metadata) const {
    if (!kept) return {};
    for (const ExifField& field : carried_exif_fields()) {
        if (field.directory == ExifField::Directory::gps && !location) metadata.exif.erase(field.tag);
    }
    return metadata;
}

Image<Rgb> read_still(const std::string& path, int longest_side) {
    return StillConverter().convert(path, decode_still(path, {.side = longest_side}).views.front());
}

PhotoReader::PhotoReader(const MetadataSettings& settings, const std::string& output)
    : settings_(settings), converter_(std::make_unique<StillConverter>(settings.keep_profile_in(output))) {}

PhotoReader::~PhotoReader() = default;

Image<Rgb> PhotoReader::read(const std::string& path) {
    const StoredPicture stored = decode_still(path, kOneEye).views.front();
    Image<Rgb> picture = converter_->convert(path, stored);
    if (!metadata_) metadata_ = settings_.filter({converter_->profile(), stored.exif.values});
    return picture;
}

Error PictureToWrite::refused(std::string_view reason) const {
    return Error("cannot write {}: that format cannot hold this picture ({}); use .png", path, reason);
}

void write_still(const std::string& path, ImageView<const Rgb> picture, int quality, const StillExtras& extras) {
    encode(path, picture, quality, extras);
}

void write_still(const std::string& path, ImageView<const Rgba> picture, int quality, const StillExtras& extras) {
    encode(path, picture, quality, extras);
}

void write_still(const std::string& path, ImageView<const Grey> picture, int quality) {
    encode(path, picture, quality, {});
}

bool is_still_name(const std::string& path) {
    return find_encoder(path) || is_stereo_jpeg_name(path) || std::ranges::count(kOnlyReadable, extension_of(path)) > 0;
}

bool is_stereo_jpeg_name(const std::string& path) {
    return find_encoder(path, kStereoEncoders);
}

bool is_still_file(const std::string& path) {
    std::error_code missing;
    if (!std::filesystem::is_regular_file(path, missing)) {
        return is_still_name(path) && !is_url(path) && !std::filesystem::is_fifo(path, missing);
    }
    std::string start(16, '\0');
    std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
    if (start.starts_with("GIF8")) return has_one_frame(path);
    if (start.substr(4).starts_with("ftypavis")) return false;  // An animated AVIF.
    return is_still_name(path) ||
           (has_still_signature(start) && std::ranges::count(kLookalikes, extension_of(path)) == 0);
}

bool holds_metadata(const std::string& path) {
    return is_stereo_jpeg_name(path) || (find_encoder(path) && find_encoder(path)->encode != encode_with_ffmpeg);
}

void require_still_name(const std::string& path) {
    if (find_encoder(path)) return;
    throw UsageError("cannot write {}: a picture's name must end in .png, .jpg, .tif, .webp, .bmp, .ppm or .pgm", path);
}

}  // namespace midview
